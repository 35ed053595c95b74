"""Shortest routes by breadth-first search from both ends: the fastest way along corridors.

The work comes in tasks of two halves, one for each side, and a second thread may take either.
"""

from fastmaze.kernels.steps import dead_ends, hops, sample, sides
from fastmaze.kernels.steps.frontier import FRONT
from fastmaze.kernels.steps.sides import (
    END,
    HEAD,
    IS_FULL,
    PLACE,
    RADIUS,
    SEEDS,
    SEEN,
    STATE_WORDS,
    TAIL,
    Side,
)
from fastmaze.kernels.support import team
from fastmaze.kernels.support.compiler import inline, kernel, subroutine
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_between
from fastmaze.kernels.support.intrinsics import keep_separate, u
from fastmaze.kernels.support.layout import Grid, Words, bit_at, layer_rows, least_steps, plane_row
from fastmaze.kernels.support.marks import LINE, is_sparse, wipe_lines
from fastmaze.kernels.support.protocol import (
    NO_ROOM,
    NO_ROUTE,
    WANTS_HELP,
    Outcome,
    Work,
    by_steps,
)

PLANES = 2 * hops.PLANES

_ADVANCE, _PRUNE, _WALK_BACK, _WIPE = range(1, 5)  # the tasks
# The stack ends with the sides' states, and these words.
_STRIDE, _QUOTA, _IS_PRUNED, _HAS_BLOCKS, _IS_SPARSE = range(-STATE_WORDS, -STATE_WORDS + 5)
_STATES = 3 * STATE_WORDS

_WORDS_A_CELL = 8  # after a cell for so many words of the plane, pruning it is likely to pay
_WORTH, _WORTH_WITH_CORNERS = 8, 5  # of a cell to `dead_ends`, whose passes for corners are slower
_LATTICE_GAP = 2  # nearer ends could share a room before the first round


@inline
def _kept_words(grid: Grid, stack: Words) -> int:
    """Return the words before the states that are kept for pruning, if there is room for that."""
    words = dead_ends.room(grid)
    return words if 2 * words <= stack.size else 0


@inline
def _side(grid: Grid, work: Work, half: int) -> Side:
    stack, notes = work.stack, work.log.size >> 1
    words = grid.road.size * hops.PLANES + LINE & -LINE
    length = stack.size - _STATES - _kept_words(grid, stack) - FRONT >> 1
    at, front = stack.size - _STATES + half * STATE_WORDS, FRONT + half * length
    log = work.log[u(half * notes) : u((half + 1) * notes)]
    marks = work.marks[u(half * words) : u((half + 1) * words)]
    return Side(stack[u(at) : u(at + STATE_WORDS)], marks, log, front, front + length)


@subroutine
def _do(task: int, half: int, grid: Grid, work: Work) -> None:
    keep_separate()
    stack, side = work.stack, _side(grid, work, half)
    kept = stack[u(stack.size - _STATES - _kept_words(grid, stack)) : u(stack.size - _STATES)]
    if task == _ADVANCE:
        road = kept if stack[_IS_PRUNED] else grid.road
        sides.advance(road, grid, stack, side, stack[_QUOTA], stack[_STRIDE])
    elif task == _PRUNE:
        ends = side.state[END], _side(grid, work, 1 - half).state[END]
        corners = stack[_HAS_BLOCKS] != 0
        worth = _WORTH_WITH_CORNERS if corners else _WORTH
        dead_ends.prune_half(grid.road, grid.pitch, ends, half, corners, worth, kept)
    elif task == _WALK_BACK:
        sides.walk_back(grid, stack, side, 2 * half - 1, stack[_STRIDE])
    elif stack[_IS_SPARSE]:
        wipe_lines(side.marks, side.log, side.state[SEEN])
    else:
        for word in range(side.marks.size):
            side.marks[u(word)] = 0


@subroutine
def _share(task: int, grid: Grid, work: Work, board: Words) -> None:
    team.offer(board, task)
    for half in range(2):
        if half == 0 or team.is_left_undone(board, task):
            _do(task, half, grid, work)


@kernel
def assist(grid: Grid, start: int, goal: int, work: Work, rules: team.Rules) -> None:
    task = team.next_task(rules.board)
    while task != team.IDLE:
        _do(task, 1, grid, work)
        task = team.next_task(rules.board)


@inline
def _begin(grid: Grid, work: Work, half: int, end: int, parity: int) -> None:
    """Queue an end, or if it is a passage, the rooms round it."""
    side, stack, down = _side(grid, work, half), work.stack, 64 * grid.pitch
    is_room = parity == sample.NO_LATTICE or plane_row(end >> 6, grid.pitch) + end & 1 == parity
    tail = side.front
    for step in (0, -1, 1, -down, down):
        if (step == 0) == is_room and bit_at(grid.road, end + step):
            stack[u(tail)] = hops.entry_at(end + step)
            side.state[u(SEEDS + tail - side.front)] = end + step
            tail += 1
    side.state[HEAD], side.state[TAIL], side.state[END] = side.front, tail, end
    side.state[PLACE] = not is_room


@kernel
def search(grid: Grid, start: int, goal: int, work: Work, rules: team.Rules) -> Outcome:
    """Leave a shortest route for `trail.trace`."""
    road, pitch, stack = grid.road, grid.pitch, work.stack
    if start == goal:
        stack[FRONT] = start
        return by_steps(1)
    for i in range(_STATES):
        stack[u(stack.size - 1 - i)] = 0
    ground, gap = sample.sample(grid, start, goal), least_steps(grid, start, goal)
    may_hop = gap > _LATTICE_GAP and not layer_rows(grid)
    parity = sample.room_parity(ground) if may_hop else sample.NO_LATTICE
    stride = stack[_STRIDE] = 1 if parity == sample.NO_LATTICE else 2
    stack[_HAS_BLOCKS] = not sample.is_narrow(ground)
    hops.fill_moves(stack, pitch, stride)
    for half in range(2):
        _begin(grid, work, half, goal if half else start, parity)

    one, other = _side(grid, work, 0), _side(grid, work, 1)
    first, second, count, seen = one.state, other.state, NO_ROUTE, 0
    while first[HEAD] < first[TAIL] and second[HEAD] < second[TAIL]:
        task = _ADVANCE
        if not stack[_IS_PRUNED] and _WORDS_A_CELL * seen > road.size:
            if rules.board.size == 1:
                count = WANTS_HELP
                break
            if dead_ends.room(grid):
                if not _kept_words(grid, stack):
                    return by_steps(NO_ROOM)
                task, stack[_IS_PRUNED] = _PRUNE, True
        widest = max(first[TAIL] - first[HEAD], second[TAIL] - second[HEAD])
        quota = sides.quota_after(seen, widest)
        stack[_QUOTA] = quota if seen else 1  # `meet` needs the ends to have a round of their own
        _share(task, grid, work, rules.board)
        before, seen = seen, first[SEEN] + second[SEEN]
        poll_between(POLL_STEPS >> 1, before, seen)
        if first[IS_FULL] or second[IS_FULL]:
            return by_steps(NO_ROOM)
        could_meet = stride * (first[RADIUS] + second[RADIUS] + 1) >= gap
        if could_meet and sides.have_met(stack, one, other, stride):
            count = 1
            break

    stack[_IS_SPARSE] = is_sparse(one.marks.size, one.log, max(first[SEEN], second[SEEN]))
    if count > 0:
        meeting = sides.meet(stack, one, other, stride)
        middle = first[PLACE] + stride * first[RADIUS]
        count = middle + 1 + stride * second[RADIUS] + second[PLACE]
        if FRONT + count > stack.size - _STATES:
            return by_steps(NO_ROOM)
        first[PLACE] = second[PLACE] = middle
        stack[FRONT] = start
        stack[u(FRONT + count - 1)], stack[u(FRONT + middle)] = goal, meeting
        _share(_WALK_BACK, grid, work, rules.board)
    _share(_WIPE, grid, work, rules.board)
    return by_steps(count)
