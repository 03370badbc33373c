"""The commands that read results, and how often the diagnosis without rules is right."""

import json
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..contenders import FAULTY, HEALTHY, SbRun, benchmarks, run_superbench, sb_command
from ..fleet import make_fleet
from ..process import Failed, Words, run
from ..row import Figure, Peer, Row, Sample, Target, value
from ..setup import Setup

VERDICTS = (HEALTHY, FAULTY)


@dataclass(frozen=True)
class Job:
    """Its texts name the fleet's files and the format in braces."""

    command: str
    arguments: str
    #: A call of SuperBench's analyser.
    peer: str | None = None
    form: str = ""

    def row(self, nodes: int, time_target: Target = Target()) -> Row:
        def blanks(setup: Setup) -> Mapping[str, str]:
            return {name: str(path) for name, path in vars(make_fleet(setup.scratch, nodes, 0)).items()} | {
                "form": self.form
            }

        def ours(setup: Setup) -> Sample:
            words = f"{self.command} {self.arguments}".split()
            return sb_command([word.format(**blanks(setup)) for word in words], VERDICTS)(setup)

        def theirs(setup: Setup) -> Sample:
            with tempfile.TemporaryDirectory() as out:
                call = str(self.peer).format(out=out, **blanks(setup))
                finished = run_superbench(setup, ["-c", f"from superbench.analyzer import *; {call}"])
                # It logs its errors, and exits with 0.
                if not any(Path(out).iterdir()):
                    raise Failed(f"it wrote nothing: {finished.last_words()}")
            return Sample.of(finished)

        large = nodes >= 1000
        memory = Figure("memory, MB", value("megabytes"), value("megabytes"), lower_is_better=True)
        return Row(
            [f"sb {self.command}"],
            f"{nodes:,} nodes{f', {self.form}' if self.form else ''}",
            ours,
            Peer("SuperBench", theirs) if self.peer else None,
            [memory] if large and self.form == "json" else [],
            time_target,
            large,
        )


BY_RULES = Job(
    "result diagnosis",
    "-d {results} -r {rules} -b {baseline} --output-file-format {form}",
    "DataDiagnosis().run({results!r}, {rules!r}, {baseline!r}, {out!r}, {form!r})",
    "json",
)
WITHOUT_RULES = replace(
    BY_RULES, command="diagnose", arguments="{results} --output-file-format {form} --output-dir out"
)
SUMMARY = Job(
    "result summary",
    "-d {results} -r {summary_rules} --output-file-format {form}",
    "ResultSummary().run({results!r}, {summary_rules!r}, {out!r}, {form!r})",
    "md",
)
MEANS = Job(
    "result generate-baseline",
    "-d {results} -sr {summary_rules}",
    "BaselineGeneration().run({results!r}, {summary_rules!r}, None, None, 'mean', {out!r})",
)
BASELINE = Job("baseline", "{results}")
COMPARE = Job("compare", "{results} {results}")


def judge(setup: Setup, results: Sequence[Path], truth: Mapping[str, set[str]]) -> Counter[str]:
    """A fault is found if it is one finding, and that finding stands on none but the metrics that it touched."""
    with tempfile.TemporaryDirectory() as out:
        words: Words = [setup.sb, "diagnose", *results, "--output-file-format", "findings", "--output-dir", out]
        run(words, good_codes=range(3))
        report = json.loads(Path(out, "diagnosis_findings.json").read_text())
    faults: dict[str, list[set[str]]] = {node: [] for node in report["nodes"]}
    for finding in report["findings"]:
        if finding["severity"] == "fault":
            faults[finding["node"]].append(set(finding["metrics"]))
    counts: Counter[str] = Counter()
    for node, verdict in report["nodes"].items():
        if node in truth:
            counts.update(faulty=1, found=int(len(faults[node]) == 1 and faults[node][0] <= truth[node]))
        else:
            counts.update(healthy=1, flagged=int(verdict != "healthy"))
    return counts


def shares(counts: Counter[str]) -> Sample:
    pairs = {"found": "faulty", "flagged": "healthy"}
    values = {part: 100 * counts[part] / counts[whole] for part, whole in pairs.items() if counts[whole]}
    return Sample(0, str(counts), values)


FOUND = Figure("faulty nodes found, %", value("found"), target=Target(least=99))
FLAGGED = Figure("healthy nodes flagged, %", value("flagged"), lower_is_better=True, target=Target(most=0.2))


def accuracy(fleets: int, nodes: int) -> Row:
    def measure(setup: Setup) -> Sample:
        made = [make_fleet(setup.scratch, nodes, seed) for seed in range(fleets)]
        return shares(sum((judge(setup, [fleet.results], fleet.truth) for fleet in made), Counter()))

    title = f"{fleets} fleet{'s' * (fleets > 1)} of {nodes:,} nodes"
    return Row(["sb diagnose"], title, measure, figures=[FOUND, FLAGGED], large=nodes >= 1000, once=True, timed=False)


def false_alarms(nodes: int) -> Row:
    """Real figures, where the fleets have made-up ones."""

    def measure(setup: Setup) -> Sample:
        folders = [Path(tempfile.mkdtemp(dir=setup.scratch)) for _ in range(nodes)]
        for number, folder in enumerate(folders):
            run(SbRun({"cpu-stream": {}}, ["--node-name", f"run{number}"]).words(setup, folder))
        return shares(judge(setup, [folder / "out" for folder in folders], {}))

    return Row(
        ["sb diagnose"],
        f"{nodes} runs of `cpu-stream` here, as a fleet",
        measure,
        figures=[FLAGGED],
        once=True,
        timed=False,
    )


def mlperf_report(setup: Setup) -> Sample:
    tree = setup.scratch / "mlperf-results"
    if not tree.exists():
        tiny = {
            "model": "cosmoflow",
            "num_files_train": 20,
            "record_length": "16K",
            "epochs": 1,
            "computation_time": 0.02,
        }
        folders = {"data_folder": str(setup.scratch / "mlperf-data"), "results_dir": str(tree)}
        benchmarks({"mlperf-storage": tiny | folders | {"run_count": 5}})(setup)
    return sb_command(["result", "mlperf-report", tree])(setup)


def rows(_: Setup) -> Iterator[Row]:
    for job in (BY_RULES, WITHOUT_RULES):
        yield job.row(20)
        yield job.row(1000, Target(least_ratio=100))
        yield job.row(10_000)
    for form in ("html", "excel"):
        yield replace(BY_RULES, form=form).row(1000)
    for job in (SUMMARY, MEANS, BASELINE, COMPARE):
        yield job.row(20)
        yield job.row(1000)
    yield Row(["sb result mlperf-report"], "5 runs", mlperf_report)
    yield accuracy(100, 4)
    yield accuracy(100, 20)
    yield accuracy(1, 10_000)
    yield false_alarms(24)
