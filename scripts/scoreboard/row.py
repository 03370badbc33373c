"""What a row of the scoreboard is made of."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from .places import Place
from .process import Finished
from .setup import Setup

MIB = 2**20


@dataclass(frozen=True)
class Sample:
    """One run of sb or of a peer."""

    seconds: float
    output: str = ""
    values: Mapping[str, float] = field(default_factory=dict)
    #: Something that was wrong, although there are figures.
    complaint: str = ""

    @staticmethod
    def of(finished: Finished, values: Mapping[str, float] | None = None, complaint: str = "") -> "Sample":
        costs = {"cpu_seconds": finished.cpu_seconds, "megabytes": finished.megabytes}
        return Sample(finished.seconds, finished.out, {**costs, **(values or {})}, complaint)


Contender = Callable[[Setup], Sample]
#: Gives None if the sample lacks the figure.
Reader = Callable[[Sample], float | None]


def value(pattern: str, scale: float = 1) -> Reader:
    """Reads the first of a sample's values whose name holds the pattern."""
    return lambda sample: next((scale * each for name, each in sample.values.items() if re.search(pattern, name)), None)


def printed(pattern: str, scale: float = 1) -> Reader:
    """Reads the pattern's group from a sample's output."""

    def read(sample: Sample) -> float | None:
        match = re.search(pattern, sample.output, re.MULTILINE)
        return scale * float(match[1]) if match else None

    return read


@dataclass(frozen=True)
class Target:
    """Bounds for sb's median, and for its ratio to the peer's."""

    least: float | None = None
    most: float | None = None
    least_ratio: float | None = None


@dataclass(frozen=True)
class Figure:
    name: str
    ours: Reader
    theirs: Reader | None = None
    lower_is_better: bool = False
    target: Target = Target()


@dataclass(frozen=True)
class Peer:
    name: str
    measure: Contender


@dataclass(frozen=True)
class Row:
    #: Benchmarks as `sb benchmark list` names them, or commands such as "sb result summary".
    subjects: Sequence[str]
    input: str
    ours: Contender
    peer: Peer | None = None
    figures: Sequence[Figure] = ()
    time_target: Target = Target()
    large: bool = False
    place: Place | None = None
    #: For rows that a second run would add nothing to.
    once: bool = False
    timed: bool = True

    @property
    def title(self) -> str:
        return f"{', '.join(self.subjects)}: {self.input}"


def large(row: Row) -> Row:
    return replace(row, large=True)
