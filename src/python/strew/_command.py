"""`strew verify`, `export` and `view` on a Dask folder, whose rows are first gathered for the command."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import FrameType

from ._folders import plain_folder
from ._native import InputError
from ._sources import read_manifest

_FAILED, _BAD_INPUT, _SIGNALLED = 1, 2, 128


def _is_dask_folder(argument: str) -> bool:
    with suppress(InputError):
        return "parts" in read_manifest(Path(argument))
    return False


def _leave(number: int, _: FrameType | None) -> None:
    sys.exit(_SIGNALLED + number)  # On the way out, the temporary folder is removed.


def _run(program: str, arguments: list[str], place: int) -> int:
    with plain_folder(arguments[place]) as plain:
        into = [] if arguments[0] == "verify" else [f"--into={plain.into}"]
        line = ["strew", arguments[0], *into, *arguments[1:place], str(plain.path), *arguments[place + 1 :]]
        with subprocess.Popen(line, executable=program, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as command:
            try:
                printed, errors = command.communicate()
            finally:
                command.terminate()
    for stream, text in ((sys.stderr, errors), (sys.stdout, printed)):
        stream.buffer.write(os.fsencode(plain.with_own_names(os.fsdecode(text))))
        stream.flush()
    return command.returncode if command.returncode >= 0 else _SIGNALLED - command.returncode


def run_if_on_dask_folder(program: str, arguments: list[str]) -> None:
    """Exits with the command's code, unless no argument is a Dask folder."""
    place = next((i for i, argument in enumerate(arguments) if i > 0 and _is_dask_folder(argument)), None)
    if place is None:
        return
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _leave)
    try:
        sys.exit(_run(program, arguments, place))
    except (InputError, ImportError, OSError, RuntimeError) as error:
        print(f"strew: {error}", file=sys.stderr)
        sys.exit(_BAD_INPUT if isinstance(error, InputError) else _FAILED)
