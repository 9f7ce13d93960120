"""The seeds of a batch, and one of its scenes as a result of its own."""

import operator
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from . import _native
from ._arguments import whole_number
from ._columns import REFUSAL, Manifest, Records, attributes_in, names_in, row_type
from ._native import InputError
from ._sources import Source


def is_plain_range(seeds: object) -> bool:
    return isinstance(seeds, range) and seeds.step == 1 and 0 <= seeds.start < seeds.stop < 2**64


def seeds_in(seeds: Iterable[int]) -> range | list[int]:
    """A range with no step stays one, however long it is."""
    if isinstance(seeds, range) and is_plain_range(seeds):
        return seeds
    given = seeds.tolist() if hasattr(seeds, "tolist") else seeds  # One copy for an array that is on a GPU.
    if not isinstance(given, Iterable) or isinstance(given, str | bytes):
        raise InputError(f"seeds must be whole numbers, such as range(100) or [7, 3, 9], not {seeds!r}")
    listed = [whole_number("each seed", seed) for seed in given]
    if not listed:
        raise InputError(f"a batch needs at least one seed, and {seeds!r} has none")
    return listed


class SeedIndex:
    """Finds where a seed comes among a batch's."""

    def __init__(self, manifest: Manifest) -> None:
        if "seeds" not in manifest:
            raise InputError("this result is no batch, so it has no scenes to choose from")
        seeds = manifest["seeds"]
        self.position_of: Callable[[int], int]
        if isinstance(seeds, dict):
            self.position_of = {seed: i for i, seed in enumerate(seeds["listed"])}.__getitem__
        else:
            self.position_of = range(*seeds).index

    def check(self, seed: int) -> int:
        try:
            self.position_of(operator.index(seed))
        except (KeyError, TypeError, ValueError):
            raise InputError(f"{seed!r} is not one of this batch's seeds") from None
        return operator.index(seed)

    def select(self, records: Records, seed: int, dtype: np.dtype[np.void]) -> Records:
        """A copy of one scene's records, without `scene`. A mapped file is read only where the search looks."""

        def position_of(scene: np.uint64) -> int:
            return self.position_of(int(scene))

        scenes, position = records["scene"], self.position_of(seed)
        own = records[bisect_left(scenes, position, key=position_of) : bisect_right(scenes, position, key=position_of)]
        selected: Records = own[list(dtype.names or ())].astype(dtype)
        return selected


@dataclass
class OneScene:
    """The source of `Result.scene`."""

    batch: Source
    seed: int
    batch_manifest: Manifest
    its_rows: Records
    its_refusals: Records

    @staticmethod
    def of(batch: Source, seed: int, index: SeedIndex, manifest: Manifest, rows: Records, refusals: Records) -> Source:
        seed = index.check(seed)
        row = row_type(attributes_in(manifest), is_batch=False)
        return OneScene(batch, seed, manifest, index.select(rows, seed, row), index.select(refusals, seed, REFUSAL))

    def rows(self) -> Records:
        return self.its_rows

    def refusals(self) -> Records:
        return self.its_refusals

    def model(self) -> _native.Model | None:
        return self.batch.model()

    def manifest(self) -> Manifest:
        whole = self.batch_manifest
        manifest = {key: whole[key] for key in whole if key not in ("seeds", "digest", "seating_digest", "parts")}
        return manifest | {
            "seed": self.seed,
            "layers": [self._counted(index, layer) for index, layer in enumerate(whole["layers"])],
            "dropped": [entry for entry in whole["dropped"] if entry["scene"] == self.seed],
        }

    def _counted(self, index: int, layer: Manifest) -> Manifest:
        """The batch's entry for a layer, with this scene's counts. Only the batch has a count of `displaced`."""
        rows, refusals = (records[records["layer"] == index] for records in (self.its_rows, self.its_refusals))
        names = [*names_in(self.batch_manifest, "asset"), ""]  # A bare point's asset is -1.
        placed, refused = (Counter(names[asset] for asset in own["asset"].tolist()) for own in (rows, refusals))
        return {key: layer[key] for key in layer if key != "displaced"} | {
            "requested": len(rows) + len(refusals),
            "placed": len(rows),
            "relaxed": int(np.count_nonzero(rows["relaxed"])),
            "refused": len(refusals),
            "reasons": dict(Counter(refusals["reason"].tolist()).most_common()),
            "assets": {
                name: {"requested": placed[name] + refused[name], "placed": placed[name]} for name in layer["assets"]
            },
            "advice": layer["advice"] if len(refusals) > 0 or len(rows) == 0 else "",
        }
