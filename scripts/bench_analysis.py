#!/usr/bin/env python3
"""Times sb's analysis commands beside SuperBench's analyser, and scores the rule-free diagnosis.

Each FLEET is a folder with results-summary.jsonl and baseline.json. If it also has truth.json, which maps each
faulty node to {"metrics": [those that its fault touched]}, the findings are scored against that.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

DIAGNOSIS_TARGET = 100
PEER_DIAGNOSIS = "from superbench.analyzer import DataDiagnosis as A; A().run({data!r}, {rules!r}, {baseline!r}, {out!r}, {form!r})"
PEER_SUMMARY = "from superbench.analyzer import ResultSummary as A; A().run({data!r}, {summary!r}, {out!r}, {form!r})"
PEER_BASELINE = "from superbench.analyzer import BaselineGeneration as A; A().run({data!r}, {summary!r}, None, None, 'mean', {out!r})"


@dataclass(frozen=True)
class Case:
    name: str
    arguments: str
    peer: str | None = None
    form: str = "json"
    target: int | None = None


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def cases() -> list[Case]:
    by_rules = "result diagnosis -d {data} -r {rules} -b {baseline} --output-file-format {form} --output-dir {out}"
    summary = "result summary -d {data} -r {summary} --output-file-format {form} --output-dir {out}"
    without_rules = "diagnose {data} --output-file-format {form} --output-dir {out}"
    return [
        Case("rules json", by_rules, PEER_DIAGNOSIS, target=DIAGNOSIS_TARGET),
        Case("no rules json", without_rules, PEER_DIAGNOSIS, target=DIAGNOSIS_TARGET),
        *(Case(f"rules {form}", by_rules, PEER_DIAGNOSIS, form) for form in ("jsonl", "md", "html", "excel")),
        Case("no rules prometheus", without_rules, form="prometheus"),
        *(Case(f"summary {form}", summary, PEER_SUMMARY, form) for form in ("md", "html", "excel")),
        Case("generate-baseline", "result generate-baseline -d {data} -sr {summary} --output-dir {out}", PEER_BASELINE),
        Case("baseline", "baseline {data} --output-dir {out}"),
        Case("compare", "compare {data} {data}"),
    ]


def cost_of(command: list[str], good_codes: tuple[int, ...]) -> Cost:
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) not in good_codes:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{errors.read().decode()}")
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)


def time_fleet(fleet: Path, options: argparse.Namespace) -> bool:
    """Prints a row for each case, and tells whether the targets were met."""
    met = True
    peer_costs: dict[tuple[str, str], Cost] = {}
    for case in (case for case in cases() if re.search(options.only, case.name)):
        with tempfile.TemporaryDirectory() as out:
            words = dict(data=str(fleet / "results-summary.jsonl"), baseline=str(fleet / "baseline.json"),
                         rules=options.rules, summary=options.summary_rules, out=out, form=case.form)
            command = [options.sb, *(word.format(**words) for word in case.arguments.split())]
            runs = [cost_of(command, (0, 1)) for _ in range(options.runs)]
            ours = Cost(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs))
            row = f"| {fleet.name} | {case.name} | {ours.seconds:.3f} | {ours.megabytes:.0f} |"
            if options.peer_python and case.peer:
                if (case.peer, case.form) not in peer_costs:
                    program = f"import sys; sys.path.insert(0, {options.peer!r}); {case.peer.format(**words)}"
                    peer_costs[case.peer, case.form] = cost_of([options.peer_python, "-c", program], (0,))
                peer = peer_costs[case.peer, case.form]
                ratio = peer.seconds / ours.seconds
                missed = case.target is not None and ratio < case.target
                met = met and not missed
                row += f" {peer.seconds:.1f} | {peer.megabytes:.0f} | {ratio:.0f}{' (missed)' if missed else ''} |"
            print(row, flush=True)
    return met


def score(fleets: list[Path], sb: str) -> bool:
    """A fault is found if it is one finding, and that finding stands on none but the metrics that it touched."""
    faulty = found = healthy = flagged = 0
    for fleet in fleets:
        truth = json.loads((fleet / "truth.json").read_text())
        with tempfile.TemporaryDirectory() as out:
            cost_of([sb, "diagnose", str(fleet), "--output-file-format", "findings", "--output-dir", out], (0, 1))
            report = json.loads((Path(out) / "diagnosis_findings.json").read_text())
        faults: dict[str, list[set[str]]] = {}
        for finding in report["findings"]:
            if finding["severity"] == "fault":
                faults.setdefault(finding["node"], []).append(set(finding["metrics"]))
        for node, verdict in report["nodes"].items():
            if node in truth:
                faulty += 1
                found += len(faults.get(node, [])) == 1 and faults[node][0] <= set(truth[node]["metrics"])
            else:
                healthy += 1
                flagged += verdict != "healthy"
    print(f"Found {found} of {faulty} faulty nodes; flagged {flagged} of {healthy} healthy ones.")
    return found >= 0.99 * faulty and flagged <= 0.002 * healthy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fleets", nargs="+", type=Path, metavar="FLEET")
    parser.add_argument("--sb", default="build/bin/sb")
    parser.add_argument("--rules", help="a diagnosis rule file; without it nothing is timed")
    parser.add_argument("--summary-rules", help="a summary rule file")
    parser.add_argument("--peer", default="", help="SuperBench's source tree, unless it is installed")
    parser.add_argument("--peer-python", help="a Python that has what SuperBench's analyser needs")
    parser.add_argument("--only", default="", help="a pattern for the names of the cases to time")
    parser.add_argument("--runs", type=int, default=5, help="of sb, for the median; SuperBench runs once")
    options = parser.parse_args()
    if bool(options.rules) != bool(options.summary_rules):
        parser.error("--rules and --summary-rules go together")

    met = True
    if options.rules:
        print("| Fleet | Case | sb, s | sb, MB | SuperBench, s | SuperBench, MB | Ratio |\n" + "|---" * 7 + "|")
        met = all([time_fleet(fleet, options) for fleet in options.fleets])
    if scored := [fleet for fleet in options.fleets if (fleet / "truth.json").exists()]:
        met = score(scored, options.sb) and met
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
