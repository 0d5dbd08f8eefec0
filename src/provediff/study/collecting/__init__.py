"""Finds merged changes, says who made each, and samples them."""
