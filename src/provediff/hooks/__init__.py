"""Verifies at the end of a coding agent's turn, and sends a failure back to the agent.

A turn that changed nothing is answered by `entry`, `agents`, `turn`, `state`, `stamp` and `light_json`.
They import only what Python has loaded anyway, or has in C: `re` or `json` alone would double their cost.
"""
