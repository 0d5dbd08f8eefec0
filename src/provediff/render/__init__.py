"""Receipts as text."""
