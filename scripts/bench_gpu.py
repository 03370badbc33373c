#!/usr/bin/env python3
"""Times sb's GPU benchmarks beside their peers on one card, and prints Markdown tables.

PEERS is a folder with any of: SuperBench's kernel_launch_overhead, cublaslt_gemm, gpu_copy, gpu_stream,
CublasBenchmark and CudnnBenchmark; nvbandwidth; and gpu_burn with its compare kernel. A peer that is not there is
left out. All run with the settings that SuperBench gives them by default.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

Figures = dict[str, float]
Suite = dict[str, dict[str, object]]

GEMM_TYPES = ["bf16", "fp16", "fp8e4m3", "fp32", "fp64"]
GEMM: dict[str, object] = {"shapes": "8192,8192,8192", "in_types": GEMM_TYPES}
MAIN_SUITE: Suite = {"kernel-launch": {}, "cublaslt-gemm": GEMM, "mem-bw": {}}
# Half the default, at which the peer fails on a card with 80 GB.
STREAM_BYTES = 2**31


@dataclass
class Timed:
    seconds: float = 0
    figures: Figures = field(default_factory=dict)


def run(command: list[str], folder: Path | None = None) -> tuple[float, subprocess.CompletedProcess[str]]:
    start = time.perf_counter()
    finished = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return time.perf_counter() - start, finished


def run_sb(sb: Path, suite: Suite) -> Timed:
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.yaml")
        entries = {name: {"enable": True, "parameters": parameters} for name, parameters in suite.items()}
        config.write_text(json.dumps({"superbench": {"benchmarks": entries}}))
        seconds, finished = run([str(sb), "run", "-c", str(config), "--output-dir", folder])
        if finished.returncode != 0:
            print(f"sb exited with {finished.returncode}:\n{finished.stdout}")
        figures = json.loads(Path(folder, "results-summary.jsonl").read_text())
    return Timed(seconds, {name: value for name, value in figures.items() if re.search("_(time|flops|bw|lat|share)$", name)})


class Peers:
    """Each method runs one peer, and gives its figures under sb's names."""

    def __init__(self, folder: Path, cases: Path | None) -> None:
        self.folder = folder
        self.cases = cases

    def call(self, total: Timed, program: str, *arguments: str) -> str:
        if not (self.folder / program).exists():
            return ""
        seconds, finished = run([str(self.folder / program), *arguments], self.folder)
        total.seconds += seconds
        return finished.stdout

    def main_suite(self) -> Timed:
        total = Timed()
        for kind, value in re.findall(r"(event|wall) time: ([\d.]+)", self.call(total, "kernel_launch_overhead")):
            total.figures[f"kernel-launch/{kind}_time"] = float(value)
        for kind in GEMM_TYPES:
            if words := self.call(total, "cublaslt_gemm", "-m", "8192", "-n", "8192", "-k", "8192", "-t", kind).split():
                total.figures[f"cublaslt-gemm/{kind}_0_8192_8192_8192_flops"] = float(words[-1])
        # mem-bw's own peer is no longer shipped. nvbandwidth counts a local copy once.
        cases = {"host_to_device_memcpy_ce": ("h2d", 1), "device_to_host_memcpy_ce": ("d2h", 1), "device_local_copy": ("d2d", 2)}
        for case, value in re.findall(r"SUM (\S+) ([\d.]+)", self.call(total, "nvbandwidth", "-b", "32", "-t", *cases)):
            total.figures[f"mem-bw/{cases[case][0]}_bw"] = float(value) * cases[case][1]
        return total

    def gpu_copy(self) -> Timed:
        total = Timed()
        flags = "--size 268435456 --num_warm_up 20 --num_loops 100 --htod --dtoh --dtod --sm_copy --dma_copy"
        for name, value in re.findall(r"(\w+) ([\d.]+)", self.call(total, "gpu_copy", *flags.split())):
            total.figures[f"gpu-copy-bw/{name}_bw"] = float(value)
        return total

    def gpu_stream(self) -> Timed:
        total = Timed()
        output = self.call(total, "gpu_stream", *f"--size {STREAM_BYTES} --num_warm_up 20 --num_loops 100".split())
        for name, value in re.findall(r"(STREAM_\w+)\s+([\d.]+)", output):
            total.figures[f"gpu-stream/{name}_bw"] = float(value)
        return total

    def nvbandwidth(self, mebibytes: int) -> Timed:
        total = Timed()
        for case, value in re.findall(r"SUM (\S+) ([\d.]+)", self.call(total, "nvbandwidth", "-b", str(mebibytes))):
            total.figures[f"nvbandwidth/{case}_sum_{'lat' if 'latency' in case else 'bw'}"] = float(value)
        return total

    def library(self, benchmark: str, program: str, warm_up: int, microseconds: float) -> Timed:
        total = Timed()
        file = self.cases / f"{benchmark.split('-')[0]}-default-cases.json" if self.cases else None
        for case in json.loads(file.read_text()) if file else []:
            flags = f"--num_test 100 --warm_up {warm_up} --num_in_step 1000 --random_seed 33931 --config_json"
            output = self.call(total, program, *flags.split(), json.dumps(case, separators=(",", ":")))
            if samples := re.search(r"\[raw_data\]: (.*),", output):
                keys = "".join(f"_{key}_{str(value).replace(', ', '_')}" for key, value in sorted(case.items()) if key != "name")
                name = f"{benchmark}/name_{case['name']}{keys}_time".lower()
                total.figures[name] = microseconds * statistics.mean(map(float, samples[1].split(",")))
        return total

    def gpu_burn(self) -> Timed:
        total = Timed()
        self.call(total, "gpu_burn", "-tc", "10")
        return total


def report(title: str, ours: list[Timed], peer: Timed, peer_name: str = "peer") -> None:
    seconds = statistics.median(each.seconds for each in ours)
    ratio = f"; {peer_name} {peer.seconds:.2f} s, {peer.seconds / seconds:.1f} times as long" if peer.seconds else ""
    print(f"\n### {title}\n\nsb {seconds:.2f} s (median of {len(ours)}, longest {max(each.seconds for each in ours):.2f}){ratio}\n")
    print(f"| figure | sb | range | {peer_name} | sb / {peer_name} |\n|---|---|---|---|---|")
    for name in ours[0].figures:
        if name.startswith("nvbandwidth") and "_sum_" not in name:
            continue
        values = [each.figures[name] for each in ours]
        middle = statistics.median(values)
        other = peer.figures.get(name)
        beside = f"{other:.5g} | {middle / other:.3f}" if other else " | "
        print(f"| {name} | {middle:.5g} | {(max(values) - min(values)) / middle:.2%} | {beside} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sb", type=Path)
    parser.add_argument("peers", type=Path)
    parser.add_argument("--cases", type=Path, help="a folder with cublas-default-cases.json and cudnn-default-cases.json")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--only", default="", help="a pattern for the comparisons to make")
    arguments = parser.parse_args()
    sb = arguments.sb.resolve()
    peers = Peers(arguments.peers.resolve(), arguments.cases)

    comparisons: dict[str, tuple[Suite, Callable[[], Timed]]] = {
        "main": (MAIN_SUITE, peers.main_suite),
        "gpu-copy-bw": ({"gpu-copy-bw": {}}, peers.gpu_copy),
        "gpu-stream": ({"gpu-stream": {"size": STREAM_BYTES}}, peers.gpu_stream),
        "nvbandwidth": ({"nvbandwidth": {}}, lambda: peers.nvbandwidth(64)),
        "nvbandwidth-512": ({"nvbandwidth": {"buffer_size": 512}}, lambda: peers.nvbandwidth(512)),
        "cublas-function": ({"cublas-function": {}}, lambda: peers.library("cublas-function", "CublasBenchmark", 8000, 1)),
        "cudnn-function": ({"cudnn-function": {}}, lambda: peers.library("cudnn-function", "CudnnBenchmark", 8, 1000)),
        "gpu-burn": ({"gpu-burn": {}}, peers.gpu_burn),
    }
    for title, (suite, peer) in comparisons.items():
        if re.search(arguments.only, title):
            ours = [run_sb(sb, suite) for _ in range(1 if title == "gpu-burn" else arguments.runs)]
            report(title, ours, peer())
    if re.search(arguments.only, "sustained"):
        short = [run_sb(sb, {"cublaslt-gemm": GEMM}) for _ in range(arguments.runs)]
        report("sustained", short, run_sb(sb, {"cublaslt-gemm": GEMM | {"duration": 10}}), "10 s each")


if __name__ == "__main__":
    main()
