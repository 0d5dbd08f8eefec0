"""Recognises source that a tool compiles itself. Such a tool would skip our checks, or refuse them."""

import re

COMPILED_ELSEWHERE = re.compile(rb"\b(numba|triton|taichi|cython|torch\.(jit|compile))\b|@(\w+\.)*n?jit\b")
