"""Shortest routes among up to 32 × 32 or 64 × 64 *nodes*, which fit in a few vector registers.

A node is a cell; or in a maze of rooms and passages a room, at a *stride* of two cells. A *block*
has a bit for each node, a row a lane. Each level of a breadth-first search is one block, made from
the last by a few shifts whatever the size of the front.

Both ends spread in that one block. They start on different colours of a chessboard, so two nodes of
the front are joined only where the ends have met. Three blocks collect the levels modulo 3, which
is enough to tell where each node was reached from.
"""
