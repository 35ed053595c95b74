"""Carve mazes into a plane that starts as all wall.

Each kind is a kernel `carve(grid, seed, options, scratch)`, where `options` is a `draws.Options`.
"""
