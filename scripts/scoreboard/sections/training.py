"""Training steps in float16, on one card."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..contenders import Parameters, benchmarks, run_peer_script
from ..process import run
from ..row import Figure, Peer, Row, Sample, Target, printed, value
from ..setup import Setup

COMPARED_MODELS: dict[str, Parameters] = {
    "gpt2-small": {"batch_size": 8, "seq_len": 224},
    "gpt2-large": {"batch_size": 8, "seq_len": 224},
    "bert-base": {"batch_size": 32, "seq_len": 224},
    "bert-large": {"batch_size": 32, "seq_len": 224},
    "lstm": {"batch_size": 224, "input_size": 224, "hidden_size": 1000, "seq_len": 32},
    "resnet50": {"batch_size": 192},
    "vgg16": {"batch_size": 32},
}
FLOAT16 = {"precision": "float16"}


def all_models(setup: Setup) -> list[str]:
    sections = re.findall(
        r"^=== (\S+) ===$([\s\S]*?)(?=^===)", run([setup.sb, "benchmark", "list-parameters"]).out, re.MULTILINE
    )
    return [name for name, text in sections if "model_action" in text]


def step_time(model: str) -> Figure:
    short = model.removeprefix("pytorch-")
    return Figure(
        f"{short}, ms a step",
        value(f"{short}/fp16_train_step_time"),
        printed(rf"^{short} (\S+)"),
        lower_is_better=True,
        target=Target(least_ratio=1),
    )


def alone(model: str) -> Row:
    sizes = COMPARED_MODELS.get(model.removeprefix("pytorch-"))
    row = Row(
        [model], "defaults", benchmarks({model: {**FLOAT16, **(sizes or {})}}), figures=[step_time(model)], large=True
    )
    return replace(row, input=f"batch {sizes['batch_size']}", time_target=Target(most=5), large=False) if sizes else row


def together(peer_name: str, *flags: str) -> Row:
    def run_peer(setup: Setup) -> Sample:
        return run_peer_script(setup, "superbench_models.py", COMPARED_MODELS, flags=flags)

    suite = {f"pytorch-{model}": {**FLOAT16, **sizes} for model, sizes in COMPARED_MODELS.items()}
    figures = [step_time(model) for model in suite]
    return Row(
        list(suite),
        f"beside {peer_name}",
        benchmarks(suite),
        Peer(peer_name, run_peer),
        figures,
        large=bool(flags),
        timed=False,
    )


def rows(setup: Setup) -> Iterator[Row]:
    yield from map(alone, all_models(setup))
    yield together("SuperBench")
    yield together("torch.compile", "--compile")
