"""Tells the caller what did not go as asked."""

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ._devices import why_gpu_compiles
from ._scene import Scene

if TYPE_CHECKING:
    from ._result import Result


class StrewWarning(UserWarning):
    """Refusals, dropped scenes, and doubts about a scene's inputs."""


class RefusedError(RuntimeError):
    """Refusals under `strict`, or in a `required` layer. `result` is whole, and any folder has been written."""

    def __init__(self, message: str, result: "Result") -> None:
        super().__init__(message)
        self.result = result

    def __reduce__(self) -> tuple[Any, ...]:
        return RefusedError, (str(self), self.result)


def warn_if_gpu_compiles(gpu: int, stacklevel: int) -> None:
    """Call this before the work, which it explains."""
    if why := why_gpu_compiles(gpu):
        warnings.warn(why, StrewWarning, stacklevel=stacklevel)


def report(
    result: "Result",
    scene: Scene,
    doubts: Iterable[str],
    troubles: list[tuple[str, int, str]],
    dropped: int,
    strict: bool,
) -> None:
    """Its warnings name the line three calls up. `troubles` are the names, refusals and advice of layers."""
    for name, refused, advice in troubles:
        if refused and (strict or name in scene._model().required):
            why = "strict was asked for" if strict else "it is required"
            raise RefusedError(f"layer '{name}' refused {refused:,}, and {why}: {advice}", result)
    if dropped and strict:
        raise RefusedError(f"{dropped:,} of the scenes missed a required layer, and strict was asked for", result)

    # These hold no counts, so that Python shows each once in a loop over seeds.
    messages = [scene._with_places(doubt) for doubt in doubts]
    for name, refused, _ in troubles:
        what = "has refusals" if refused else "placed nothing"
        messages.append(f"layer '{name}' {what}; the manifest's `advice` says why")
    if dropped:
        messages.append("some scenes missed a required layer; the manifest lists them as `dropped`")
    for message in messages:
        warnings.warn(message, StrewWarning, stacklevel=4)
