"""Frozen types and errors. Every path in them is POSIX text, relative to the repository unless noted."""
