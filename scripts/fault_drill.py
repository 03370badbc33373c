"""Runs sb with random faults, on hosts in network namespaces with a real sshd and mpirun. Needs root.

Exits with 1 unless in every run no result is lost, no healthy host is blamed and no process is left.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from .scoreboard.contenders import Entries, SbRun, check
from .scoreboard.places import host_list, plant_fault, with_hosts
from .scoreboard.process import Finished, run, start
from .scoreboard.setup import ROOT, Setup

OWN_PROCESSES = "sb-agent|sb-supervisor|sb-keeper|sb-worker|mpirun|ssh|sleep"

FATAL_FAULTS = ["dead", "frozen", "cut-off", "supervisor-killed"]
HARMLESS_FAULTS = ["agent-killed", "daemon-killed", "relay-killed", "relay-frozen", "mpirun-killed"]
FRONT_END_KILLED = "front-end-killed"


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def processes_left(names: str, patience: float) -> str:
    command = ["pgrep", "-ax", names, "-r", "D,R,S,T"]
    deadline = time.monotonic() + patience
    while (left := run(command, good_codes=(0, 1)).out) and time.monotonic() < deadline:
        time.sleep(1)
    return left


def mistakes_about(node: dict[str, Any], steps: int, broken: bool, resumed: bool) -> list[str]:
    name = node["node"]
    problems = node["problems"] + [problem for result in node["results"] for problem in result["problems"]]
    findings = [problem["text"] for problem in problems if problem["severity"] != "note"]
    complete = len({result["task"]["step"] for result in node["results"] if result["outcome"] == "passed"}) == steps
    if broken:
        return [] if complete or findings else [f"{name} lacks results, and nothing is said"]
    mistakes = [f"healthy {name}: {text}" for text in findings]
    if not complete:
        mistakes.append(f"healthy {name} lacks results")
    elif not resumed and Path(f"/run/burn-{name}").read_text() != "\n":
        mistakes.append(f"{name} began its burn-in again")
    return mistakes


def run_with_faults(sb: Path, hosts: int, seed: int) -> None:
    """Prints the faults, and then a line for each promise that was broken."""
    draw = random.Random(seed)
    setup = Setup(sb, build=sb.parents[1], scratch=Path(tempfile.mkdtemp()))
    folder = setup.scratch / "out"
    pairs = [{"name": "mpi", "pattern": {"type": "k-batch", "batch": 2}}]
    benchmarks: Entries = {
        "command:first": check("true"),
        "command:burn": check("echo >>/run/burn-$SB_NODE_NAME; sleep 1.5"),
        "tcp-bw": {"modes": pairs, "parameters": {"streams": 1, "duration": 0.4}},
        "command:all": {"modes": [{"name": "mpi"}], **check("sleep 0.5")},
        "command:last": check("true"),
    }
    kinds = draw.choices([*FATAL_FAULTS, *FATAL_FAULTS, *HARMLESS_FAULTS, FRONT_END_KILLED], k=draw.randint(1, 3))
    faults = [(kind, f"node{draw.randint(1, hosts)}") for kind in kinds]
    at_launch = draw.random() < 0.2
    print(f"seed {seed}:", ", ".join(" ".join(fault) for fault in faults), "(the first before the launch)" * at_launch)

    plant_fault("even-links")
    if at_launch:
        plant_fault(*faults[0])
    front_end = SbRun(benchmarks, ["-l", host_list(hosts), "--host-timeout", "8s"]).start(setup, setup.scratch)
    while front_end.poll() is None and not (folder / "run.json").exists():
        time.sleep(0.01)
    finished: list[dict[str, Any]] = []
    for kind, host in faults[at_launch:]:
        time.sleep(draw.uniform(0, 5 / len(faults)) + draw.choice([0, 1]))
        finished += [
            entry
            for entry in read_lines(folder / "journal.jsonl")
            if entry["type"] == "result" and entry["outcome"] == "passed" and entry["task"]["step"] < 2
        ]
        if kind == FRONT_END_KILLED:
            front_end.kill()
            front_end.wait()
            front_end = start([sb, "run", "--resume", folder])
        else:
            plant_fault(kind, host)
    front_end.wait(timeout=300)

    nodes = read_lines(folder / "nodes.jsonl")
    broken = {host for kind, host in faults if kind in FATAL_FAULTS}
    mistakes = [] if len(nodes) == hosts else [f"the run ended with {front_end.returncode} and no results"]
    for node in nodes:
        mistakes += mistakes_about(node, len(benchmarks), node["node"] in broken, FRONT_END_KILLED in kinds)
    for entry in finished if nodes else []:
        if not any(
            result["task"] == entry["task"] and result["ended"] == entry["ended"]
            for result in nodes[entry["host"]]["results"]
        ):
            mistakes.append(f"a finished result of node{entry['host'] + 1} was lost")
    for host in broken:
        plant_fault("thawed", host)
    left = processes_left(OWN_PROCESSES, 90)
    if processes_left("orted", 3):
        print("  Open MPI's daemon outlasted sb's processes; any host that is cut off is now reconnected")
        for host in broken:
            plant_fault("reconnected", host)
    if left := left or processes_left("orted", 150):
        mistakes.append(f"processes are left: {left}")
    if mistakes:
        print(*mistakes, (folder / "sb-run.log").read_text(), sep="\n")
        sys.exit(1)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m scripts.fault_drill", description=__doc__)
    parser.add_argument("--sb", type=Path, default=ROOT / "build/bin/sb")
    parser.add_argument("--hosts", type=int, default=8)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    parser.add_argument("--jobs", type=int, default=6, help="runs at a time, each with its own hosts")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inside:
        run_with_faults(options.sb.absolute(), options.hosts, options.seed)
        return 0

    def on_new_hosts(seed: int) -> Finished:
        again = [sys.executable, "-m", "scripts.fault_drill", *sys.argv[1:], f"--seed={seed}", "--inside"]
        return run([*with_hosts(options.hosts), *again], good_codes=range(-64, 256))

    kept = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for finished in pool.map(on_new_hosts, range(options.seed, options.seed + options.runs)):
            print(finished.out + finished.errors, end="", flush=True)
            kept += finished.code == 0
    print(f"{kept} of {options.runs} runs kept every promise")
    return int(kept < options.runs)


if __name__ == "__main__":
    sys.exit(main())
