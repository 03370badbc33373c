#!/usr/bin/env python3
"""Runs sb's host benchmarks in turn with their peers, and prints the medians side by side.

Exits 1 if a target is missed.
"""

import argparse
import json
import os
import re
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Figures = dict[str, float]
Contender = Callable[[], Figures]


@dataclass(frozen=True)
class Target:
    """Bounds for sb's figure over the peer's."""

    least: float = 0.0
    most: float = float("inf")


@dataclass(frozen=True)
class Finished:
    out: str
    seconds: float
    cpu_seconds: float


def run(command: Sequence[str], variables: Mapping[str, str] | None = None) -> Finished:
    def cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start, cpu_start = time.monotonic(), cpu_seconds()
    done = subprocess.run(command, env={**os.environ, **(variables or {})}, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{shlex.join(command)} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return Finished(done.stdout, time.monotonic() - start, cpu_seconds() - cpu_start)


def run_sb(sb: str, benchmark: str, parameters: Mapping[str, object]) -> tuple[Figures, Finished]:
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.yaml")
        entry = {"enable": True, "parameters": parameters}
        config.write_text(json.dumps({"superbench": {"benchmarks": {benchmark: entry}}}))
        finished = run([sb, "run", "-c", str(config), "--output-dir", f"{folder}/out"])
        results = json.loads(Path(folder, "out/results-summary.jsonl").read_text())
    return {name.partition("/")[2]: value for name, value in results.items()}, finished


def compare(ours: Contender, theirs: Contender, targets: Mapping[str, Target], rounds: int) -> bool:
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    print(f"{'':32}{'sb':>12}{'peer':>12}{'ratio':>8}  range of the ratio")
    all_met = True
    for name in pairs[0][0]:
        own, peer = (statistics.median(pair[side][name] for pair in pairs) for side in (0, 1))
        ratios = [pair[0][name] / pair[1][name] for pair in pairs]
        target = targets.get(name, Target())
        met = target.least <= own / peer <= target.most
        all_met &= met
        spread = f"{min(ratios):.3f} to {max(ratios):.3f}"
        print(f"{name:32}{own:12.6g}{peer:12.6g}{own / peer:8.3f}  {spread}{'' if met else '  MISSED'}")
    return all_met


def compare_stream(options: argparse.Namespace) -> bool:
    operations = ["copy", "scale", "add", "triad"]

    def ours() -> Figures:
        figures, finished = run_sb(options.sb, "cpu-stream", {})
        return {name: figures[f"{name}_throughput"] for name in operations} | {"seconds": finished.seconds}

    def theirs() -> Figures:
        finished = run([options.peer], {"OMP_PLACES": "cores", "OMP_PROC_BIND": "spread"})
        rates = re.findall(r"^(Copy|Scale|Add|Triad): +([\d.]+)", finished.out, re.MULTILINE)
        return {name.lower(): float(rate) for name, rate in rates} | {"seconds": finished.seconds}

    targets = {name: Target(least=1) for name in operations} | {"seconds": Target(most=0.5)}
    return compare(ours, theirs, targets, options.rounds)


def compare_fio(options: argparse.Namespace) -> bool:
    pattern, mix = options.job.split("_")
    directions = ["read", "write"] if mix == "readwrite" else [mix]
    percentiles = ["95.0", "99.0", "99.9"]

    def ours() -> Figures:
        figures, finished = run_sb(
            options.sb, "disk-benchmark", {"directories": [options.folder], "jobs": [options.job]}
        )
        short = {name.partition(f"_{options.job}_")[2]: value for name, value in figures.items()}
        wanted = {name: value for name, value in short.items() if name.partition("_")[0] in directions}
        return wanted | {"share of 70 s": finished.seconds / 70}

    def theirs() -> Figures:
        order = "rw" if mix == "readwrite" else mix
        shape = (
            [f"--rw={order}", "--bs=128k"]
            if pattern == "seq"
            else [f"--rw=rand{order}", "--bs=4k", "--numjobs=4"]
        )
        with tempfile.NamedTemporaryFile(dir=options.folder) as file:
            common = [
                options.peer,
                "--name=job",
                f"--filename={file.name}",
                "--size=1G",
                "--direct=1",
                "--thread=1",
            ]
            common += ["--ioengine=libaio", "--iodepth=64", "--output-format=json", "--group_reporting=1"]
            run([*common, "--rw=write", "--bs=128k", "--end_fsync=1"])
            timing = ["--time_based=1", f"--ramp_time={options.ramp_time}", f"--runtime={options.runtime}"]
            finished = run(
                [*common, *shape, *timing, "--rwmixread=80", "--norandommap=1", "--lat_percentiles=1"]
            )
        job = json.loads(finished.out)["jobs"][0]
        figures = {"share of 70 s": 1.0}
        for direction in directions:
            figures[f"{direction}_iops"] = job[direction]["iops"]
            for percent in percentiles:
                figures[f"{direction}_lat_ns_{percent}"] = job[direction]["lat_ns"]["percentile"][
                    percent + "00000"
                ]
        return figures

    targets = {f"{direction}_iops": Target(least=0.97) for direction in directions}
    return compare(ours, theirs, targets | {"share of 70 s": Target(most=0.1)}, options.rounds)


def compare_dlio(options: argparse.Namespace) -> bool:
    """Both train for one epoch on the same files, which sb generates, from a cold page cache."""
    data = Path(options.folder, options.model)
    parameters = {
        "model": options.model,
        "data_folder": str(data),
        "num_files_train": options.files,
        "epochs": 1,
    }
    run_sb(options.sb, "mlperf-storage", parameters | {"action": "generate"})

    def empty_the_cache() -> None:
        for path in (data / "train").iterdir():
            with path.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def train_ours(files: int, out: str) -> tuple[Path, Finished]:
        empty_the_cache()
        changes = {"num_files_train": files, "results_dir": out, "au_floor": 0}
        return Path(out, "run-1"), run_sb(options.sb, "mlperf-storage", parameters | changes)[1]

    def train_theirs(files: int, out: str) -> tuple[Path, Finished]:
        empty_the_cache()
        settings = [f"dataset.data_folder={data}", f"dataset.num_files_train={files}", "train.epochs=1"]
        settings += [
            "workflow.generate_data=False",
            f"checkpoint.checkpoint_folder={out}",
            f"output.folder={out}",
        ]
        command = [*shlex.split(options.peer), f"workload={options.model}_h100", f"hydra.run.dir={out}"]
        return Path(out), run(command + [f"++workload.{setting}" for setting in settings])

    def contender(train: Callable[[int, str], tuple[Path, Finished]]) -> Figures:
        # The CPU time of a run of two steps is taken off, so that starting up counts for neither.
        few_files = {"unet3d": 14, "resnet50": 1, "cosmoflow": 2}[options.model]
        with tempfile.TemporaryDirectory() as short_out, tempfile.TemporaryDirectory() as out:
            _, short = train(few_files, short_out)
            folder, whole = train(options.files, out)
            results = json.loads((folder / "summary.json").read_text())
        samples = (options.files - few_files) * results["num_samples_per_file"]
        return {
            "samples/s": results["metric"]["train_throughput_mean_samples_per_second"],
            "utilisation": results["metric"]["train_au_mean_percentage"],
            "CPU ms a sample": 1000 * (whole.cpu_seconds - short.cpu_seconds) / samples,
        }

    # MLPerf Storage takes results within 5% for the same.
    targets = {"samples/s": Target(0.95, 1.05), "CPU ms a sample": Target(most=0.5)}
    return compare(lambda: contender(train_ours), lambda: contender(train_theirs), targets, options.rounds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sb", default="build/bin/sb")
    parser.add_argument("--rounds", type=int, default=5)
    peers = parser.add_subparsers(required=True)

    stream = peers.add_parser("stream")
    stream.add_argument(
        "peer", help="STREAM, built with -O3 -march=native -fopenmp -DSTREAM_ARRAY_SIZE=120000000"
    )
    stream.set_defaults(compare=compare_stream)

    fio = peers.add_parser("fio")
    fio.add_argument("peer", help="the fio program")
    fio.add_argument("folder", help="where both put their scratch file")
    fio.add_argument(
        "job", choices=[f"{a}_{b}" for a in ("seq", "rand") for b in ("read", "write", "readwrite")]
    )
    fio.add_argument("--ramp-time", type=int, default=10, help="fio's, in seconds")
    fio.add_argument("--runtime", type=int, default=60, help="fio's, in seconds")
    fio.set_defaults(compare=compare_fio)

    dlio = peers.add_parser("dlio")
    dlio.add_argument("peer", help="the command that starts DLIO with MLPerf Storage v1.0's configs")
    dlio.add_argument("folder", help="for the dataset, on storage too slow for one H100")
    dlio.add_argument("model", choices=["unet3d", "resnet50", "cosmoflow"])
    dlio.add_argument("files", type=int)
    dlio.set_defaults(compare=compare_dlio)

    options = parser.parse_args()
    return 0 if options.compare(options) else 1


if __name__ == "__main__":
    sys.exit(main())
