"""Turns the files of a study into report.json and report.html."""
