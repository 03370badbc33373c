"""Times float16 training steps of SuperBench's models, and prints "MODEL MILLISECONDS" for each.

Usage, in SuperBench's source tree: superbench_models.py [--compile] 'MODEL PARAMETERS'...

The models are made, and compiled, side by side, and then timed one at a time. With --compile a model also gets what
else PyTorch has for speed: CUDA graphs, channels last, and a fused optimiser.
"""

import importlib
import multiprocessing
import statistics
import sys
from multiprocessing.synchronize import Barrier, Lock
from pathlib import Path
from typing import Any

STEPS = "--num_warmup 20 --num_steps 40 --sample_count 200 --num_workers 0 --pin_memory"


def speed_up(benchmark: Any) -> None:
    torch = importlib.import_module("torch")
    model = benchmark._model.to(memory_format=torch.channels_last)
    settings = {
        name: benchmark._optimizer.defaults[name]
        for name in ("lr", "weight_decay", "momentum", "nesterov")
        if name in benchmark._optimizer.defaults
    }
    benchmark._optimizer = type(benchmark._optimizer)(model.parameters(), fused=True, **settings)
    benchmark._model = torch.compile(model, mode="reduce-overhead")


def time_model(registry: Any, argument: str, compiled: bool, ready: Barrier, turn: Lock) -> None:
    model, _, parameters = argument.partition(" ")
    float16 = importlib.import_module("superbench.benchmarks").Precision.FLOAT16
    try:
        kind, presets = next(iter(registry.benchmarks[f"pytorch-{model}"].values()))
        benchmark = kind(f"pytorch-{model}", f"{presets} {STEPS} {parameters}")
        if not (benchmark._preprocess() and benchmark._create_model(float16) and benchmark._create_optimizer()):
            sys.exit(f"{model} could not be made")
        if compiled:
            speed_up(benchmark)
            benchmark._train_step(float16)
    finally:
        ready.wait()
    with turn:
        print(model, statistics.median(benchmark._train_step(float16)[0]), flush=True)


def main() -> None:
    sys.path[0] = str(Path.cwd())
    registry = importlib.import_module("superbench.benchmarks.registry").BenchmarkRegistry
    # SuperBench would import every benchmark, and with them a dozen more packages.
    vars(sys.modules["superbench.benchmarks"])["BenchmarkRegistry"] = registry
    importlib.import_module("superbench.benchmarks.model_benchmarks")
    arguments = [each for each in sys.argv[1:] if each != "--compile"]
    context = multiprocessing.get_context("fork")
    shared = ("--compile" in sys.argv, context.Barrier(len(arguments)), context.Lock())
    processes = [context.Process(target=time_model, args=(registry, each, *shared)) for each in arguments]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    sys.exit(any(process.exitcode for process in processes))


if __name__ == "__main__":
    main()
