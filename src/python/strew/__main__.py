#!python
"""Starts the `strew` command. This is also installed as a script, which does not wait for NumPy to be imported."""

import importlib.util
import os
import signal
import sys

if __name__ == "__main__":
    package = importlib.util.find_spec("strew")
    if package is None or package.origin is None:
        sys.exit(f"strew: the package is not installed for {sys.executable}")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    program, arguments = os.path.join(os.path.dirname(package.origin), "strew"), sys.argv[1:]
    if arguments[:1] in (["verify"], ["export"], ["view"]) and any(
        os.path.isdir(f"{one}/refusals") for one in arguments
    ):
        from strew._command import run_if_on_dask_folder

        run_if_on_dask_folder(program, arguments)
    os.execv(program, ["strew", *arguments])
