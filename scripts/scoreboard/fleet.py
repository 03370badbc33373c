"""Makes up the results of a fleet of eight-GPU nodes, some with a planted fault."""

import json
import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import permutations, product
from pathlib import Path

GPUS = range(8)
FAULTY_SHARE = 0.1
#: How much healthy parts of one kind differ, as a standard deviation.
PART_SPREAD = 0.006


@dataclass(frozen=True)
class Metric:
    name: str
    mean: float
    #: What it depends on, such as "chip 3".
    parts: tuple[str, ...]
    noise: float = 0.003

    @cached_property
    def is_time(self) -> bool:
        return "_time" in self.name

    @cached_property
    def measurement(self) -> str:
        """A collective's three figures come from one."""
        return re.sub("_(time|algbw|busbw)$", "", self.name)


def figures() -> Iterator[Metric]:
    for gpu in GPUS:
        for clock, mean in (("event", 0.0064), ("wall", 0.0099)):
            yield Metric(f"kernel-launch/{clock}_time:{gpu}", mean, (), noise=0.02)
        for way, mean, part in (("h2d", 55.1, "slot"), ("d2h", 54.3, "slot"), ("d2d", 2600, "memory")):
            yield Metric(f"mem-bw/{way}_bw:{gpu}", mean, (f"{part} {gpu}",))
        peaks = {"fp64": 64, "fp32": 420, "fp16": 780, "bf16": 805, "fp8e4m3": 1530}
        for (kind, peak), side in product(peaks.items(), range(2048, 16385, 2048)):
            name = f"cublaslt-gemm/{kind}_0_{side}_{side}_{side}_flops:{gpu}"
            yield Metric(name, peak * side / (side + 300), (f"chip {gpu}",), noise=0.005)
        for operation, block in product(("COPY", "SCALE", "ADD", "TRIAD"), (128, 256, 512, 1024)):
            name = f"gpu-stream/STREAM_{operation}_double_gpu_{gpu}_buffer_4294967296_block_{block}_bw"
            yield Metric(name, 3050, (f"memory {gpu}",), noise=0.001)
        for size in (2**power for power in range(4, 24)):
            yield Metric(f"ib-loopback/ib_write_bw_{size}:{gpu}", 48 * size / (size + 4000), (f"adapter {gpu}",))
    for (source, target), way, method in product(permutations(GPUS, 2), ("read", "write"), ("sm", "dma")):
        yield Metric(
            f"gpu-copy-bw/gpu{source}_to_gpu{target}_{way}_by_{method}_bw", 370, (f"links {source}", f"links {target}")
        )
    for size in (2**power for power in range(10, 34)):
        microseconds = 30 + size / 270e3
        for kind, mean in (
            ("time", microseconds),
            ("algbw", size / microseconds / 1e3),
            ("busbw", 1.75 * size / microseconds / 1e3),
        ):
            yield Metric(f"nccl-bw/allreduce_{size}_{kind}", mean, (), noise=0.008)
    for operation in ("copy", "scale", "add", "triad"):
        yield Metric(f"cpu-stream/{operation}_throughput", 480_000, ("dimms",), noise=0.006)


def rule(function: str, criteria: str, category: str, *metrics: str) -> Mapping[str, object]:
    return {"function": function, "criteria": f"lambda x:{criteria}", "categories": category, "metrics": metrics}


RULES = {
    "failed": rule("failure_check", "x>0", "Failed", "mem-bw/return_code", "nccl-bw/return_code"),
    "launch": rule("variance", "x>0.2", "Launch", r"kernel-launch/.*_time:\d+"),
    "products": rule("variance", "x<-0.06", "Compute", r"cublaslt-gemm/.*_flops:\d+"),
    "copies": rule("variance", "x<-0.05", "Copies", r"mem-bw/.*_bw:\d+", "gpu-copy-bw/.*_bw", "gpu-stream/.*_bw"),
    "adapters": rule("variance", "x<-0.05", "Network", r"ib-loopback/ib_write_bw_8388608:\d+"),
    "collectives": rule("value", "x<400", "Network", "nccl-bw/allreduce_8589934592_busbw"),
}
SUMMARY_RULES = {
    "products": {
        "statistics": ["mean", "std", "p95"],
        "categories": "Compute",
        "aggregate": True,
        "metrics": [r"cublaslt-gemm/bf16.*:\d+"],
    },
    "copies": {
        "statistics": ["min", "p50", "max"],
        "categories": "Copies",
        "aggregate": True,
        "metrics": [r"mem-bw/.*_bw:\d+"],
    },
    "collectives": {"statistics": ["mean", "count"], "categories": "Network", "metrics": ["nccl-bw/.*_busbw"]},
}


@dataclass(frozen=True)
class Fleet:
    results: Path
    baseline: Path
    rules: Path
    summary_rules: Path
    #: For each faulty node, the metrics that its fault touched.
    truth: Mapping[str, set[str]]


def long_tailed(draw: random.Random) -> float:
    """Student's t with five degrees of freedom."""
    return draw.gauss(0, 1) / float((draw.gammavariate(2.5, 2) / 5) ** 0.5)


@cache
def make_fleet(scratch: Path, nodes: int, seed: int) -> Fleet:
    """A faulty node has one part that is 8 to 40% slow."""
    draw = random.Random(f"fleet {seed} of {nodes}")
    metrics = list(figures())
    parts = sorted({part for metric in metrics for part in metric.parts})
    measurements = sorted({metric.measurement for metric in metrics})
    return_codes = {re.sub(r"/[^:]*", "/return_code", metric.name): 0 for metric in metrics}
    folder = scratch / f"fleet-{nodes}-{seed}"
    folder.mkdir()
    truth: dict[str, set[str]] = {}
    fleet = Fleet(
        results=folder / "results-summary.jsonl",
        baseline=folder / "baseline.json",
        rules=folder / "rules.yaml",
        summary_rules=folder / "summary.yaml",
        truth=truth,
    )
    with fleet.results.open("w") as file:
        for node in (f"gpu{number:05}" for number in range(nodes)):
            speeds = {part: draw.gauss(1, PART_SPREAD) for part in parts}
            if draw.random() < FAULTY_SHARE:
                broken = draw.choice(parts)
                speeds[broken] = draw.uniform(0.6, 0.92)
                truth[node] = {metric.name for metric in metrics if broken in metric.parts}
            row: dict[str, object] = {"node": node, **return_codes}
            luck = {measurement: long_tailed(draw) for measurement in measurements}
            for metric in metrics:
                speed = min((speeds[part] for part in metric.parts), default=1) * (
                    1 + metric.noise * luck[metric.measurement]
                )
                row[metric.name] = round(metric.mean / speed if metric.is_time else metric.mean * speed, 6)
            print(json.dumps(row), file=file)
    means = {metric.name.partition(":")[0]: metric.mean for metric in metrics}
    fleet.baseline.write_text(json.dumps(means | {name.partition(":")[0]: 0 for name in return_codes}))
    for path, rules in ((fleet.rules, RULES), (fleet.summary_rules, SUMMARY_RULES)):
        path.write_text(json.dumps({"version": "v0.12", "superbench": {"rules": rules}}))
    return fleet
