"""Measures, over many merged changes, whether the findings matter."""
