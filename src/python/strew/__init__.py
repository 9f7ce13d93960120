"""Places millions of objects under rules.

>>> result = strew.run({"layers": [{"name": "trees", "zone": {"rect": [0, 0, 50, 50]}, "fill": True, "spacing": 3}]})
>>> result["x"], result["y"]
"""

from . import typed
from ._arrays import DeviceArray
from ._checking import Verdict, Violation, probe, verify, write_field
from ._devices import release_gpu_memory
from ._folders import export, open, view
from ._native import InputError, version
from ._placing import batch, run
from ._result import Result
from ._sampler import Sampler
from ._samples import Samples
from ._scene import Scene
from ._troubles import RefusedError, StrewWarning
from .typed import SceneDict

__version__ = version
__all__ = [
    "DeviceArray",
    "InputError",
    "RefusedError",
    "Result",
    "Sampler",
    "Samples",
    "Scene",
    "SceneDict",
    "StrewWarning",
    "Verdict",
    "Violation",
    "batch",
    "export",
    "open",
    "probe",
    "release_gpu_memory",
    "run",
    "typed",
    "verify",
    "view",
    "write_field",
]
