"""Runs a row's two sides in turn, and works out its lines of the table."""

import json
import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

from .process import Failed
from .row import Contender, Figure, Reader, Row, Sample, Target
from .setup import Setup, Unavailable


@dataclass(frozen=True)
class Line:
    figure: str = ""
    #: A value for each run.
    ours: Sequence[float] = ()
    theirs: Sequence[float] = ()
    #: Of the medians. Above 1, sb's is the better.
    ratio: float | None = None
    remarks: Sequence[str] = ()
    #: Missed targets and failures.
    complaints: Sequence[str] = ()


@dataclass
class Runs:
    """Those of sb or of the peer. The first that goes wrong is the last."""

    samples: list[Sample] = field(default_factory=list)
    absence: str = ""
    failure: str = ""

    def add(self, contender: Contender, setup: Setup) -> None:
        if self.absence or self.failure:
            return
        try:
            self.samples.append(contender(setup))
        except Unavailable as error:
            self.absence = str(error)
        # A peer of another version may print what cannot be read.
        except (Failed, OSError, LookupError, ValueError) as error:
            self.failure = str(error) if isinstance(error, Failed) else repr(error)


@dataclass(frozen=True)
class Match:
    ours: Runs = field(default_factory=Runs)
    theirs: Runs = field(default_factory=Runs)

    def to_json(self) -> str:
        return json.dumps([asdict(self.ours), asdict(self.theirs)])

    @staticmethod
    def from_json(text: str) -> "Match":
        return Match(
            *(Runs(**runs | {"samples": [Sample(**each) for each in runs["samples"]]}) for runs in json.loads(text))
        )


def missed(target: Target, median: float, ratio: float | None) -> list[str]:
    misses = []
    if target.least is not None and median < target.least:
        misses.append(f"at least {target.least:g}")
    if target.most is not None and median > target.most:
        misses.append(f"at most {target.most:g}")
    if target.least_ratio is not None and ratio is not None and ratio < target.least_ratio:
        misses.append(f"a ratio of {target.least_ratio:g}")
    return [f"misses {miss}" for miss in misses]


def line_of(figure: Figure, our_samples: Sequence[Sample], their_samples: Sequence[Sample]) -> Line:
    complaints = []

    def read(reader: Reader, samples: Sequence[Sample], who: str) -> list[float]:
        found = [each for each in map(reader, samples) if each is not None]
        if len(found) < len(samples):
            complaints.append(f"{who} gave no figure in {len(samples) - len(found)} of {len(samples)} runs")
        return found

    ours = read(figure.ours, our_samples, "sb")
    theirs = read(figure.theirs, their_samples, "the peer") if figure.theirs else []
    ratio = None
    if ours and theirs:
        above, below = map(statistics.median, (theirs, ours) if figure.lower_is_better else (ours, theirs))
        ratio = above / below if below else None
    if ours:
        complaints += missed(figure.target, statistics.median(ours), ratio)
    return Line(figure.name, ours, theirs, ratio, complaints=complaints)


def measure(row: Row, setup: Setup, runs: int, peer_runs: int) -> Match:
    match = Match()
    for turn in range(1 if row.once else max(runs, peer_runs)):
        if turn < runs:
            match.ours.add(row.ours, setup)
        if turn < peer_runs and row.peer and match.ours.samples:
            match.theirs.add(row.peer.measure, setup)
    return match


def lines_of(row: Row, match: Match) -> list[Line]:
    ours, theirs = match.ours, match.theirs
    remarks = [f"cannot run here: {ours.absence}"] if ours.absence else []
    complaints = [f"sb failed: {ours.failure}"] if ours.failure else []
    if not ours.samples:
        return [Line(remarks=remarks, complaints=complaints)]
    if findings := [sample.complaint for sample in ours.samples if sample.complaint]:
        complaints.append(f"not healthy in {len(findings)} of {len(ours.samples)} runs: {findings[0]}")
    if theirs.absence:
        remarks.append(theirs.absence)
    if theirs.failure:
        complaints.append(f"the peer failed: {theirs.failure}")

    def seconds(sample: Sample) -> float:
        return sample.seconds

    time = Figure("time, s", seconds, seconds, lower_is_better=True, target=row.time_target)
    figures = [time, *row.figures] if row.timed else row.figures
    first, *others = (line_of(figure, ours.samples, theirs.samples) for figure in figures)
    return [replace(first, remarks=remarks, complaints=[*complaints, *first.complaints]), *others]
