"""Places a scene on a thread of its own. Nothing here may touch bpy, which is safe only on the main thread."""

import warnings
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import strew

# strew's warnings are shown from the manifest, because Python cannot catch those of one thread alone.
warnings.filterwarnings("ignore", category=strew.StrewWarning, module=__name__)


class Job:
    """`outcome` gives the result, and an error if a required layer was refused."""

    def __init__(self, scene: dict[str, Any] | Path, seed: int | None) -> None:
        self.share_done = 0.0
        self.is_cancelled = False
        pool = ThreadPoolExecutor(1, thread_name_prefix="strew")
        self.outcome = pool.submit(self._place, scene, seed)
        pool.shutdown(wait=False)

    def cancel(self) -> None:
        """Does not wait."""
        self.is_cancelled = True

    def _place(self, scene: dict[str, Any] | Path, seed: int | None) -> tuple[strew.Result, str | None]:
        try:
            return strew.run(scene, seed=seed, progress=self._on_progress), None
        except strew.RefusedError as error:
            return error.result, str(error)

    def _on_progress(self, share_done: float) -> None:
        self.share_done = share_done
        if self.is_cancelled:
            raise CancelledError
