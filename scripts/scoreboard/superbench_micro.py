"""Runs SuperBench's PyTorch micro-benchmarks as one rank, and prints "BENCHMARK/METRIC VALUE" for each figure.

Usage, in SuperBench's source tree: superbench_micro.py 'BENCHMARK PARAMETERS'...
"""

import importlib
import sys
import types
from pathlib import Path

PACKAGE = "superbench.benchmarks.micro_benchmarks"
CLASSES = {
    "pytorch-matmul": ("sharding_matmul", "ShardingMatmul"),
    "pytorch-sharding-matmul": ("sharding_matmul", "ShardingMatmul"),
    "pytorch-computation-communication-overlap": (
        "computation_communication_overlap",
        "ComputationCommunicationOverlap",
    ),
}


def load_only_what_is_needed() -> None:
    """SuperBench would import every benchmark, and with them a dozen more packages."""
    sys.path[0] = str(Path.cwd())
    registry = importlib.import_module("superbench.benchmarks.registry")
    vars(sys.modules["superbench.benchmarks"])["BenchmarkRegistry"] = registry.BenchmarkRegistry
    package = sys.modules[PACKAGE] = types.ModuleType(PACKAGE)
    package.__path__ = [PACKAGE.replace(".", "/")]
    vars(package).update(MicroBenchmark=importlib.import_module(f"{PACKAGE}.micro_base").MicroBenchmark)


def main() -> None:
    load_only_what_is_needed()
    for argument in sys.argv[1:]:
        name, _, parameters = argument.partition(" ")
        module, class_name = CLASSES[name]
        benchmark = getattr(importlib.import_module(f"{PACKAGE}.{module}"), class_name)(name, parameters)
        if not benchmark.run():
            sys.exit(f"{name} ended with {benchmark.return_code}")
        for metric, values in benchmark.result.items():
            print(f"{name}/{metric} {values[0]}")


if __name__ == "__main__":
    main()
