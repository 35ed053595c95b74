"""Let a long call say how far it has come, to whoever has asked to hear."""

from collections.abc import Callable
from contextvars import ContextVar

# It is given the name of a stage, and the share of it that is done.
listener: ContextVar[Callable[[str, float], object]] = ContextVar("listener")


def report(stage: str, share: float) -> None:
    if tell := listener.get(None):
        tell(stage, share)
