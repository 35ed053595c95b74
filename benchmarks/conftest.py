import time

import pytest

SECONDS_A_BENCHMARK = 0.6


@pytest.fixture
def timed(benchmark):
    """Time `run` as one cell of a table in docs/performance.md, and return its result.

    `check` sees the answer of the warm-up call. Ours is the solver named "fastmaze". `per` divides
    the time, to give that of one query or item. `figures` are extra columns, such as peak memory.
    A call that is `slow`, and already compiled, is timed once with no warm-up. With no `solver`,
    only the figures are shown.
    """

    def time_it(table, case, solver, run, *, check=None, per=1, slow=False, **figures):
        benchmark.group = f"{table}: {case}"
        benchmark.extra_info.update(table=table, case=case, solver=solver, per=per, figures=figures)
        result = benchmark.pedantic(run) if slow else run()
        if check:
            check(result)
        if not slow:
            began = time.perf_counter()
            run()
            rounds = int(SECONDS_A_BENCHMARK / (time.perf_counter() - began))
            benchmark.pedantic(run, rounds=max(1, min(rounds, 200)))
        return result

    return time_it
