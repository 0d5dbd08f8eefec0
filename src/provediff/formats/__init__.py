"""Readers for the file formats of other tools. Pure: bytes in, model out."""
