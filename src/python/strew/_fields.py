"""Where a scene has fields, and which values there are rasters."""

import numbers
from typing import Any

import numpy as np

from . import _rasters

_OF_A_LAYER_OR_SPECIES = [("mask",), ("spacing",), ("spacing", "distance"), ("scale", "by")]
_OF_A_SPECIES = [(), ("weight",), *_OF_A_LAYER_OR_SPECIES]
_HOLDING_FIELDS = ("product", "sum", "min", "max", "field")


def _is_outermost_field(keys: tuple[str | int, ...]) -> bool:
    if keys[:1] == ("fields",):
        return len(keys) == 2
    if keys[:1] != ("layers",):
        return False
    in_layer = keys[2:]
    if len(in_layer) > 1 and in_layer[0] == "assets":
        names = [key for key in in_layer[1:] if isinstance(key, str)]  # The map of assets may be in a list.
        return isinstance(in_layer[-1], str) and tuple(names[1:]) in _OF_A_SPECIES
    return in_layer in [("density",), *_OF_A_LAYER_OR_SPECIES] or (len(in_layer) == 2 and in_layer[0] == "attributes")


def is_field(keys: tuple[str | int, ...]) -> bool:
    """True if the value at these keys is a field, or one of the fields that a field is made of."""
    if _is_outermost_field(keys):
        return True
    return len(keys) > 2 and (isinstance(keys[-1], int) or keys[-1] in _HOLDING_FIELDS) and is_field(keys[:-1])


def _is_row(value: Any) -> bool:
    if hasattr(value, "__array__"):
        return np.ndim(value) == 1
    return isinstance(value, list | tuple) and all(isinstance(item, numbers.Real | np.bool_) for item in value)


def is_raster(value: Any, keys: tuple[str | int, ...]) -> bool:
    """Whether a field's value is a raster. Any other list is a product, or the range of an attribute."""
    if _rasters.is_dataset(value):
        return True
    if hasattr(value, "__array__"):
        may_be_list = (len(keys) == 4 and keys[2] == "attributes") or np.asarray(value).dtype.kind == "U"
        return np.ndim(value) > (1 if may_be_list else 0)
    return isinstance(value, list | tuple) and len(value) > 0 and all(map(_is_row, value))
