"""Compares the two sides without running them."""
