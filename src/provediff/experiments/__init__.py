"""Decides which runs the questions need, and makes them."""
