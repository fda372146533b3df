"""The problems. Defaults were developed on the first half, and only judged on the second."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from zlib import crc32

import numpy as np

from benchmarks.battery import families, tables


class Entry(NamedTuple):
    name: str
    family: str
    half: int
    make: Callable


def _draw(family, arguments, seed=0):
    return family(np.random.default_rng([crc32(repr(arguments).encode()), seed]), *arguments)


def _makers():
    yield "real tables", tables.REGRESSION
    yield "real series and maps", tables.SERIES
    yield "real classes", tables.CLASSIFICATION
    for family, rows in [*families.FAMILIES.items(), (families.generated, families.GENERATED)]:
        name = family.__name__.replace("_", " ")
        yield name, {f"{name} {row}": partial(_draw, family, row) for row in rows}


PROBLEMS = [
    Entry(name, family, 1 + position % 2, make)
    for family, makers in _makers()
    for position, (name, make) in enumerate(makers.items())
]
