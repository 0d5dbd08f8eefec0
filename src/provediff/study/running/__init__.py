"""Verifies each change of a study, on the workers of a dask cluster."""
