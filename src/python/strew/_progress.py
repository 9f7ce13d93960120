"""The keyword `progress`: a bar, or the caller's own function."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from ._native import InputError

Report: TypeAlias = Callable[[float], object]
ProgressLike: TypeAlias = bool | Report | None


@contextmanager
def showing(progress: ProgressLike) -> Iterator[Report | None]:
    """Gives what to call with the share that is done, or None if nobody is watching."""
    if callable(progress):
        with _rising(progress) as show:
            yield show
    elif progress is True:
        from tqdm.auto import tqdm

        with (
            tqdm(desc="strew", total=1.0, miniters=0, bar_format="{l_bar}{bar}| {elapsed}<{remaining}") as bar,
            _rising(lambda done: bar.update(done - bar.n)) as show,
        ):
            yield show
    elif progress is False or progress is None:
        yield None
    else:
        raise InputError(f"progress must be True, False or a function of the share that is done, not {progress!r}")


@contextmanager
def _rising(report: Report) -> Iterator[Report]:
    """`report` never sees the share fall, and sees 1 only once, when all is done."""
    most = 0.0

    def show(done: float) -> None:
        nonlocal most
        most = max(most, min(done, 0.99))
        report(most)

    yield show
    report(1.0)
