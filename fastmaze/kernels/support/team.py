"""Share tasks of two halves with a second thread, through a word that both watch.

The leader offers half of a task, does the other, and then does the first as well unless the helper
has taken it. So a helper that is late or absent costs nothing, and changes no result. Engines for
more threads than two use that word as a lock instead.
"""

from typing import Any, NamedTuple

from numba import types
from numba.extending import intrinsic

from fastmaze.kernels.support.compiler import inline
from fastmaze.kernels.support.interrupts import nap
from fastmaze.kernels.support.layout import Words

# A *board* is empty for a search that must stay alone, and one word for one that may ask for help.
BOARD_WORDS = 16  # so that nothing else is on its cache line
SIGNAL, DISMISSAL = 8, 9  # Python sets the second word to send the helpers home
IS_OPEN = 10  # under the lock: whether the scratch is ready, and still the search's own
IDLE, TAKEN = 0, -1  # a signal above 0 is a task on offer

_SPINS = 1 << 16  # looks before a waiting thread lends out its core: some tens of microseconds
_IDLE_SPINS = 1 << 10


class Rules(NamedTuple):
    """Those of an engine that can use a helper."""

    board: Words


def with_board(rules: Any, board: Words) -> Any:
    """Rules of any kind begin with their board. `_replace` takes as long as a short search."""
    return rules._make((board, *rules[1:]))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    board = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.gep(board.data, [args[1]])


@intrinsic
def _look(typing: Any, board: Any, at: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(_address(context, builder, signature, args), "acquire", 8)

    return types.int64(board, types.int64), codegen


@intrinsic
def _replace(typing: Any, board: Any, at: Any, old: Any, new: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        return builder.extract_value(builder.cmpxchg(address, args[2], args[3], "seq_cst"), 1)

    return types.boolean(board, types.int64, types.int64, types.int64), codegen


@inline
def _wait_while(board: Words, signal: int) -> int:
    spins = 0
    while _look(board, SIGNAL) == signal and not _look(board, DISMISSAL):
        spins += 1
        if spins % _SPINS == 0:
            nap()
    return _look(board, SIGNAL)


@inline
def offer(board: Words, task: int) -> None:
    if board.size == BOARD_WORDS:
        _replace(board, SIGNAL, IDLE, task)


@inline
def is_left_undone(board: Words, task: int) -> bool:
    """Take back the half on offer, or else wait for the helper to finish it."""
    if board.size != BOARD_WORDS or _replace(board, SIGNAL, task, IDLE):
        return True
    _wait_while(board, TAKEN)
    return False


@inline
def next_task(board: Words) -> int:
    """Report any last half as done, and wait to take another. Return IDLE once dismissed."""
    _replace(board, SIGNAL, TAKEN, IDLE)
    while not _look(board, DISMISSAL):
        task = _wait_while(board, IDLE)
        if task and _replace(board, SIGNAL, task, TAKEN):
            return task
    return IDLE


@inline
def lock(board: Words) -> bool:
    """Wait for the lock. Return False, without it, once dismissed."""
    while not _look(board, DISMISSAL):
        if _replace(board, SIGNAL, IDLE, TAKEN):
            return True
        _wait_while(board, TAKEN)
    return False


@inline
def unlock(board: Words) -> None:
    _replace(board, SIGNAL, TAKEN, IDLE)


@inline
def idle(board: Words, turns: int) -> None:
    """Leave the lock to others for a moment. `turns` counts the calls since there was work."""
    for _ in range(_IDLE_SPINS):
        _look(board, 0)
    if turns % (_SPINS // _IDLE_SPINS) == 0:
        nap()
