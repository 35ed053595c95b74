"""Solve many files: `solve_files`, and the parts of `fastmaze batch`."""
