"""Notes each test's footprint: the project's functions that it enters, and the files that it reads."""
