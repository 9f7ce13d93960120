"""Imports of the libraries that strew does not install unless it is asked to."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def extra(name: str, feature: str) -> Iterator[None]:
    """An import that finds nothing in here says which of pyproject.toml's extras installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f'{feature} needs {error.name}; install the extra `{name}`, as with: pip install "strew[{name}]"'
        raise ModuleNotFoundError(message, name=error.name) from None
