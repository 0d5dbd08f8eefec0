"""Spares the tests whose footprints have not changed since they passed. `docs/reuse.md` has the rules."""
