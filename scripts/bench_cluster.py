#!/usr/bin/env python3
"""Measures whole-cluster runs, on hosts in network namespaces with a real sshd and mpirun. Needs root.

  overhead [--hosts N]   sb beside bare mpirun, the cost of one more step, an idle agent's CPU time, and --budget
  faults [--runs N]      runs with random faults: no result lost, no healthy host blamed, no process left
  simulate [--hosts N]   the real coordinator and output folder with simulated hosts
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SB = str(ROOT / "build/bin/sb")
OWN_PROCESSES = "sb-agent|sb-supervisor|sb-keeper|sb-worker|mpirun|ssh|sleep"

FATAL_FAULTS = ["dead", "frozen", "cut-off", "supervisor-killed"]
HARMLESS_FAULTS = ["agent-killed", "daemon-killed", "relay-killed", "relay-frozen", "mpirun-killed"]
FRONT_END_KILLED = "front-end-killed"

EMPTY_MPI_PROGRAM = "#include <mpi.h>\nint main(void) { MPI_Init(0, 0); return MPI_Finalize(); }\n"


def on_hosts(hosts: int, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [str(ROOT / "tests/cluster/with_hosts.sh"), str(hosts), sys.executable, str(Path(__file__).resolve())]
    return subprocess.run([*command, *arguments, "--inside"], stdout=subprocess.PIPE, text=True, check=False)


def write_config(benchmarks: dict[str, dict[str, Any]]) -> str:
    handle, path = tempfile.mkstemp(suffix=".yaml")
    entries = {name: {"enable": True, **entry} for name, entry in benchmarks.items()}
    with os.fdopen(handle, "w") as file:
        json.dump({"superbench": {"benchmarks": entries}}, file)
    return path


def check(line: str) -> dict[str, Any]:
    return {"parameters": {"run": line}}


def sb_run(hosts: int, benchmarks: dict[str, dict[str, Any]], folder: str) -> list[str]:
    return [SB, "run", "-l", f"node[1-{hosts}]", "-c", write_config(benchmarks), "--output-dir", folder]


def seconds_of(command: list[str]) -> float:
    started = time.monotonic()
    subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL, timeout=300)
    return time.monotonic() - started


def cpu_seconds(name: str) -> dict[str, float]:
    ids = subprocess.run(["pgrep", "-x", name], capture_output=True, text=True, check=True).stdout.split()
    return {
        process: sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{process}/task").glob("*/schedstat")) / 1e9
        for process in ids
    }


def overhead(hosts: int, rounds: int) -> None:
    subprocess.run(["mpicc", "-x", "c", "-", "-o", "/run/empty"], input=EMPTY_MPI_PROGRAM, text=True, check=True)
    mpirun = ["mpirun", "--allow-run-as-root", "--bind-to", "none", "--host"]
    mpirun += [",".join(f"node{host}" for host in range(1, hosts + 1))]
    for setting in ("pml ob1", "btl tcp,self", "plm_rsh_no_tree_spawn 1", "routed direct"):
        mpirun += ["--mca", *setting.split()]
    folder = tempfile.mkdtemp()
    added_steps = 50 if hosts <= 16 else 5
    commands = {
        "mpirun of true": [*mpirun, "true"],
        "mpirun of an empty MPI program": [*mpirun, "/run/empty"],
        "sb, one step": sb_run(hosts, {"command": check("true")}, folder),
        "sb, more steps": sb_run(hosts, {f"command:{step}": check("true") for step in range(1 + added_steps)}, folder),
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            times[name].append(seconds_of(command))
    for name, seconds in times.items():
        print(f"{name}: {statistics.median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})")
    added = statistics.median(times["sb, more steps"]) - statistics.median(times["sb, one step"])
    print(f"an added step on {hosts} hosts: {1000 * added / added_steps:.1f} ms")


def idle_load(hosts: int) -> None:
    window = 5
    waiting = check("touch /run/idle-$SB_NODE_NAME; exec sleep 600")
    with subprocess.Popen(sb_run(hosts, {"command": waiting}, tempfile.mkdtemp()), stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and len(list(Path("/run").glob("idle-*"))) < hosts:
            time.sleep(0.5)
        time.sleep(1)
        before = {name: cpu_seconds(name) for name in ("sb-agent", "sb-supervisor", "orted")}
        time.sleep(window)
        for name, earlier in before.items():
            shares = [100 * (spent - earlier[process]) / window for process, spent in cpu_seconds(name).items()]
            print(f"idle {name}: {statistics.median(shares):.2f}% of a core, at most {max(shares):.2f}%")
        run.terminate()


def budget(hosts: int) -> None:
    """At its worst: a check that ignores SIGTERM overruns, and a host freezes."""
    stubborn = check("trap '' TERM; touch /run/stubborn; sleep 600")
    command = [*sb_run(hosts, {"command": stubborn}, tempfile.mkdtemp()), "--budget", "15s"]
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        time.sleep(6)
        plant("frozen", "node1")
    began = "began" if Path("/run/stubborn").exists() else "never began"
    print(f"--budget 15s: ended after {time.monotonic() - started:.1f} s with {run.returncode}; the check {began}")


def plant(*fault: str) -> None:
    # It fails when what it should break is not there at that moment, which is then one fault fewer.
    subprocess.run([ROOT / "tests/cluster/plant_fault.sh", *fault], check=False, capture_output=True)


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def processes_left(names: str, patience: float) -> str:
    command = ["pgrep", "-ax", names, "-r", "D,R,S,T"]
    deadline = time.monotonic() + patience
    while (left := subprocess.run(command, capture_output=True, text=True, check=False).stdout) and time.monotonic() < deadline:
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


def run_with_faults(hosts: int, seed: int) -> None:
    """Prints the faults, and then a line for each promise that was broken."""
    draw = random.Random(seed)
    folder = Path(tempfile.mkdtemp())
    pairs = [{"name": "mpi", "pattern": {"type": "k-batch", "batch": 2}}]
    benchmarks = {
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

    plant("even-links")
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    if at_launch:
        plant(*faults[0])
    run = subprocess.Popen([*sb_run(hosts, benchmarks, str(folder)), "--host-timeout", "8s"], **quiet)
    while run.poll() is None and not (folder / "run.json").exists():
        time.sleep(0.01)
    finished: list[dict[str, Any]] = []
    for kind, host in faults[at_launch:]:
        time.sleep(draw.uniform(0, 5 / len(faults)) + draw.choice([0, 1]))
        finished += [entry for entry in read_lines(folder / "journal.jsonl")
                     if entry["type"] == "result" and entry["outcome"] == "passed" and entry["task"]["step"] < 2]
        if kind == FRONT_END_KILLED:
            run.kill()
            run.wait()
            run = subprocess.Popen([SB, "run", "--resume", folder], **quiet)
        else:
            plant(kind, host)
    run.wait(timeout=300)

    nodes = read_lines(folder / "nodes.jsonl")
    broken = {host for kind, host in faults if kind in FATAL_FAULTS}
    mistakes = [] if len(nodes) == hosts else [f"the run ended with {run.returncode} and no results"]
    for node in nodes:
        mistakes += mistakes_about(node, len(benchmarks), node["node"] in broken, FRONT_END_KILLED in kinds)
    for entry in finished if nodes else []:
        if not any(result["task"] == entry["task"] and result["ended"] == entry["ended"] for result in nodes[entry["host"]]["results"]):
            mistakes.append(f"a finished result of node{entry['host'] + 1} was lost")
    for host in broken:
        plant("thawed", host)
    left = processes_left(OWN_PROCESSES, 90)
    if processes_left("orted", 3):
        print("  Open MPI's daemon outlasted sb's processes; any host that is cut off is now reconnected")
        for host in broken:
            plant("reconnected", host)
    if left := left or processes_left("orted", 150):
        mistakes.append(f"processes are left: {left}")
    if mistakes:
        print(*mistakes, (folder / "sb-run.log").read_text(), sep="\n")
        sys.exit(1)


def faults(hosts: int, seeds: range, jobs: int) -> None:
    failures = 0
    with ThreadPoolExecutor(jobs) as pool:
        for run in pool.map(lambda seed: on_hosts(hosts, "faults", f"--hosts={hosts}", f"--seed={seed}"), seeds):
            print(run.stdout, end="", flush=True)
            failures += run.returncode != 0
    print(f"{len(seeds) - failures} of {len(seeds)} runs kept every promise")
    sys.exit(failures > 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["overhead", "faults", "simulate"])
    parser.add_argument("--hosts", type=int, help="8, or 10000 in a simulation")
    parser.add_argument("--rounds", type=int, default=7, help="of each timed command")
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    parser.add_argument("--jobs", type=int, default=6, help="runs at a time, each with its own hosts")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    hosts = options.hosts or (10_000 if options.what == "simulate" else 8)

    if options.what == "simulate":
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([ROOT / "build/tests/simulate_cluster", str(hosts), folder], stderr=subprocess.DEVNULL, check=True)
    elif options.what == "faults" and options.inside:
        run_with_faults(hosts, options.seed)
    elif options.what == "faults":
        faults(hosts, range(options.seed, options.seed + options.runs), options.jobs)
    elif options.inside:
        overhead(hosts, options.rounds)
        idle_load(hosts)
        if hosts <= 16:
            budget(hosts)
    else:
        run = on_hosts(hosts, *sys.argv[1:])
        print(run.stdout, end="")
        sys.exit(run.returncode)


if __name__ == "__main__":
    main()
