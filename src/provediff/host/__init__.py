"""This machine: processes, git, folders and locks."""
