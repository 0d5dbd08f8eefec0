"""Undoes and breaks the changed code, to see which of it a test holds in place."""
