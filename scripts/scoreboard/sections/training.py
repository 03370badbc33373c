"""The models."""

from collections.abc import Iterator

from ..row import Row
from ..setup import Setup


def rows(_: Setup) -> Iterator[Row]:
    yield from ()
