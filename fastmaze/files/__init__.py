"""Mazes in files: one module a format, with `loading`, `saving` and `solving` on top."""
