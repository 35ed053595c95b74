"""Compiled loops, one file an algorithm. They take arrays and integers and check nothing."""
