"""The classic depth-first solver on plain lists: the oracle and the baseline for `find_path`."""

from collections.abc import Sequence


def find_path(
    rows: Sequence[Sequence[float]], start: Sequence[int], goal: Sequence[int]
) -> list[tuple[int, int]] | None:
    """Return the depth-first route from `start` to `goal`, both included, or None.

    >>> find_path([[1, 1], [0, 1]], (0, 0), (1, 1))
    [(0, 0), (0, 1), (1, 1)]
    """
    height, width = len(rows), len(rows[0])
    for row, col in (start, goal):
        if not (0 <= row < height and 0 <= col < width and rows[row][col]):
            raise ValueError(f"({row}, {col}) is not a road cell of this maze (0 is wall)")

    target = (goal[0], goal[1])
    stack = [(start[0], start[1])]
    visited = [[False] * width for _ in range(height)]
    visited[start[0]][start[1]] = True
    while stack:
        if stack[-1] == target:
            return stack
        row, col = stack[-1]
        for r, c in ((row, col - 1), (row, col + 1), (row - 1, col), (row + 1, col)):
            if 0 <= r < height and 0 <= c < width and rows[r][c] and not visited[r][c]:
                visited[r][c] = True
                stack.append((r, c))
                break
        else:
            stack.pop()
    return None
