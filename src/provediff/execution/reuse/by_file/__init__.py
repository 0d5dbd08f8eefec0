"""Spares whole test files, which then are not even loaded."""
