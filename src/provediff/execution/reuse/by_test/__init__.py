"""Spares single tests, for runners that note a footprint for each."""
