"""One module per language, which sets `READER`."""
