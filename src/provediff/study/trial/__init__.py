"""Gives an agent the same tasks with and without the hook, and compares how it does."""
