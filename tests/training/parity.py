"""Holds small models against those of PyTorch, transformers and torchvision. Usage: parity.py DUMP [PATTERN]

The reference is float64, on sb's own weights and input. It also takes over sb's choices in each ReLU and max pool,
since one that rounding tips the other way changes whole gradients. Loss, logits and every gradient may be off by the
precision's tolerance, or, up to 30%, by twice what PyTorch itself is off by in that precision. Gradients of a group
must equal those of one large batch, and a bit that flips in one rank must count against that rank alone.
"""

import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import torch
import torchvision
import transformers

# By name: sb's parameters, PyTorch's type, and the tolerance.
PRECISIONS = {
    "fp32": ({"precision": "float32", "force_fp32": "true"}, torch.float32, 1e-4),
    "tf32": ({"precision": "float32"}, torch.float32, 5e-3),
    "fp16": ({"precision": "float16"}, torch.float16, 5e-3),
    "bf16": ({"precision": "bfloat16"}, torch.bfloat16, 3e-2),
    "fp8_e4m3": ({"precision": "fp8_e4m3"}, torch.float16, 0.2),
    "fp8_hybrid": ({"precision": "fp8_hybrid"}, torch.float16, 0.2),
}
USUAL = ["fp32", "tf32", "fp16", "bf16"]
TEXT = dict(
    batch_size=6,
    seq_len=40,
    hidden_size=128,
    num_hidden_layers=2,
    num_attention_heads=4,
    intermediate_size=192,
    num_classes=13,
)
LSTM = dict(batch_size=6, seq_len=9, input_size=20, hidden_size=48, num_layers=3, num_classes=13)
IMAGES = dict(batch_size=6, image_size=70)
CASES = [
    ("bert-base", TEXT, PRECISIONS),
    ("gpt2-small", TEXT, PRECISIONS),
    ("gpt2-small", TEXT | dict(seq_len=37), ["tf32", "fp16"]),
    ("llama2-70b", TEXT | dict(num_key_value_heads=2), PRECISIONS),
    ("lstm", LSTM, USUAL),
    ("lstm", LSTM | dict(bidirectional="true"), ["fp32", "fp16"]),
    ("resnet18", IMAGES, USUAL),
    ("resnet50", IMAGES, ["fp32", "fp16"]),
    ("densenet121", IMAGES, ["fp32", "fp16"]),
    ("vgg11", IMAGES | dict(image_size=100), ["fp32", "fp16", "bf16"]),
    ("vgg11_bn", IMAGES, ["fp32"]),
]
GROUP_CASES = [
    ("bert-base", TEXT, "fp32"),
    ("bert-base", TEXT, "fp16"),
    ("lstm", LSTM, "fp32"),
    ("vgg11", IMAGES, "fp32"),
]
RANKS = 3


class Dump:
    """What training_dump wrote for one case; of a group, for its last rank."""

    def __init__(self, model, sizes, precision, ranks=1):
        self.folder = tempfile.TemporaryDirectory()
        settings, self.dtype, _ = PRECISIONS[precision]
        words = [f"{name}={value}" for name, value in (sizes | settings).items()]
        # Each rank passes for a host of its own, so that they can share a GPU.
        shared = os.environ | {"NCCL_SOCKET_IFNAME": "lo", "NCCL_IB_DISABLE": "1"}
        processes = [
            subprocess.Popen(
                ["timeout", "60", sys.argv[1], self.folder.name, str(rank), str(ranks), model, *words],
                env=shared | {"NCCL_HOSTID": f"rank{rank}"},
            )
            for rank in range(ranks)
        ]
        if any([process.wait() for process in processes]):
            raise RuntimeError("training_dump failed")
        self.path = Path(self.folder.name, str(ranks - 1))
        *self.peers, self.facts = (
            json.loads(Path(self.folder.name, f"{rank}/facts.json").read_text()) for rank in range(ranks)
        )

    def read(self, name, dtype=torch.uint8):
        return (
            torch.from_file(str(self.path / name), size=(self.path / name).stat().st_size, dtype=torch.uint8)
            .cuda()
            .view(dtype)
        )

    def weights(self, name):
        data, found = self.read(name), {}
        for key, rows, columns, padded_rows, padded_columns, wide in self.facts["weights"]:
            dtype = torch.float32 if wide else self.dtype
            own, data = data.tensor_split([padded_rows * padded_columns * dtype.itemsize])
            found[key] = own.view(dtype).view(padded_rows, padded_columns)[:rows, :columns].double()
        return found

    def gradients(self):
        return {name: values / self.facts["loss_scale"] for name, values in self.weights("gradients").items()}


def by_module(names, layers):
    """Spreads {sb's module: [PyTorch's modules]} over the layers, and over weights and biases."""
    return {
        f"{ours.format(layer)}.{kind}": [f"{each.format(layer)}.{kind}" for each in theirs]
        for ours, theirs in names.items()
        for layer in range(layers)
        for kind in ("weight", "bias")
    }


def transformer(model, sizes):
    """The model's body, what it gives the head, and the parameters that make up each of sb's weights."""
    hidden, layers, heads, inner = (
        sizes[name] for name in ("hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size")
    )
    shape = dict(hidden_size=hidden, num_hidden_layers=layers, num_attention_heads=heads, intermediate_size=inner)
    parts = [
        "attention.in",
        "attention.out",
        "attention.norm",
        "feed_forward.in",
        "feed_forward.out",
        "feed_forward.norm",
    ]

    def names(prefix, theirs, **others):
        modules = {f"layers.{{}}.{ours}": [prefix + name for name in each.split()] for ours, each in zip(parts, theirs)}
        return by_module(modules | {ours: [each] for ours, each in others.items()}, layers)

    if model.startswith("bert"):
        body = transformers.BertModel(transformers.BertConfig(**shape, pad_token_id=None))
        tables = {"tokens": "word", "positions": "position", "token_types": "token_type"}
        return (
            body,
            lambda x: body(x).pooler_output,
            names(
                "encoder.layer.{}.",
                [
                    "attention.self.query attention.self.key attention.self.value",
                    "attention.output.dense",
                    "attention.output.LayerNorm",
                    "intermediate.dense",
                    "output.dense",
                    "output.LayerNorm",
                ],
                norm="embeddings.LayerNorm",
                pooler="pooler.dense",
            )
            | {ours: [f"embeddings.{theirs}_embeddings.weight"] for ours, theirs in tables.items()},
        )
    if model.startswith("gpt2"):
        body = transformers.GPT2Model(
            transformers.GPT2Config(n_embd=hidden, n_layer=layers, n_head=heads, n_inner=inner)
        )
        mapping = names("h.{}.", ["attn.c_attn", "attn.c_proj", "ln_1", "mlp.c_fc", "mlp.c_proj", "ln_2"], norm="ln_f")
        mapping |= {"tokens": ["wte.weight"], "positions": ["wpe.weight"]}
    else:
        body = transformers.LlamaModel(
            transformers.LlamaConfig(**shape, num_key_value_heads=sizes["num_key_value_heads"], rms_norm_eps=1e-5)
        )
        mapping = names(
            "layers.{}.",
            [
                "self_attn.q_proj self_attn.k_proj self_attn.v_proj",
                "self_attn.o_proj",
                "input_layernorm",
                "mlp.gate_proj mlp.up_proj",
                "mlp.down_proj",
                "post_attention_layernorm",
            ],
            norm="norm",
        )
        mapping |= {"tokens": ["embed_tokens.weight"]}
    return body, lambda x: body(x).last_hidden_state[:, -1], mapping


def as_stored(name, tensor):
    """A view of a parameter whose elements are in sb's order."""
    if tensor.dim() == 4:
        return tensor.permute(0, 2, 3, 1)
    if name == "classifier.0.weight":
        return tensor.view(len(tensor), -1, 49).transpose(1, 2)
    return tensor.T if ".c_" in name and tensor.dim() == 2 else tensor


def with_choices_of(dump, network):
    """The network, choosing as sb did. Each max pool comes straight after a ReLU."""
    max_pool2d = torch.nn.functional.max_pool2d

    def forward(images):
        rest, latest = dump.read("relus", dump.dtype), None

        def relu(x, inplace=False):
            nonlocal rest, latest
            own, rest = rest.tensor_split([x.numel()])
            latest = own.view(x.permute(0, 2, 3, 1).shape).permute(0, 3, 1, 2) if x.dim() == 4 else own.view(x.shape)
            return x * (latest > 0)

        def pool(x, *window, **_):
            chosen = max_pool2d(latest.float(), *window, return_indices=True)[1]
            return x.flatten(2).gather(2, chosen.flatten(2)).view(chosen.shape)

        with mock.patch.multiple(torch.nn.functional, relu=relu, max_pool2d=pool):
            return network(images)

    return forward


def reference(model, sizes, dump, dtype):
    """Loss, logits and gradients of the first step, and the change of the weights after two."""
    weights, batch, mapping = dump.weights("weights"), sizes["batch_size"], {}
    whole = torch.nn.Module()
    with torch.device("cuda"):
        if "image_size" in sizes:
            whole = getattr(torchvision.models, model)()
            forward = with_choices_of(dump, whole)
            x = (
                dump.read("input", dump.dtype)
                .view(batch, sizes["image_size"], -1, 4)[..., :3]
                .permute(0, 3, 1, 2)
                .to(dtype)
            )
        else:
            whole.head = torch.nn.Linear(*reversed(weights["head.weight"].shape))
            if model == "lstm":
                whole.lstm = torch.nn.LSTM(
                    sizes["input_size"],
                    sizes["hidden_size"],
                    sizes["num_layers"],
                    batch_first=True,
                    bidirectional="bidirectional" in sizes,
                )
                x = (
                    dump.read("input", dump.dtype)
                    .view(batch, sizes["seq_len"], -1)[..., : sizes["input_size"]]
                    .to(dtype)
                )
                body = lambda x: whole.lstm(x)[0][:, -1]
            else:
                whole.body, body, mapping = transformer(model, sizes)
                x = dump.read("input", torch.int32).view(batch, -1).long()
            forward = lambda x: whole.head(body(x))
    whole.to(dtype).eval()
    for module in whole.modules():
        if isinstance(module, (torch.nn.BatchNorm2d, torch.nn.LSTM)):
            module.train()
    parameters = dict(whole.named_parameters())
    sources = {ours: ["body." + name for name in mapping[ours]] if ours in mapping else [ours] for ours in weights}
    assert sorted(sum(sources.values(), [])) == sorted(parameters), "the two models have different parameters"
    for ours, theirs in sources.items():
        for name, values in zip(theirs, weights[ours].flatten().split([parameters[name].numel() for name in theirs])):
            stored = as_stored(name, parameters[name].data)
            stored.copy_(values.view(stored.shape))

    def collect(part):
        return {
            ours: torch.cat([as_stored(name, part(parameters[name])).flatten() for name in theirs])
            .double()
            .view(weights[ours].shape)
            for ours, theirs in sources.items()
        }

    rate, scale = dump.facts["learning_rate"], dump.facts["loss_scale"]
    optimiser = (
        torch.optim.AdamW(whole.parameters(), rate)
        if mapping
        else torch.optim.SGD(whole.parameters(), rate, momentum=0.9, weight_decay=1e-4, nesterov=True)
    )
    found = {}
    for _ in range(2 if dump.dtype == torch.float32 else 1):
        optimiser.zero_grad()
        logits = forward(x).double()
        loss = torch.nn.functional.cross_entropy(logits, torch.tensor(dump.facts["labels"]).cuda())
        (scale * loss).backward()
        found = found or {name: values / scale for name, values in collect(lambda p: p.grad).items()} | {
            "loss": loss.detach(),
            "logits": logits.detach(),
        }
        optimiser.step()
    return found | {"update": change(weights, collect(lambda p: p.data))}


def change(before, after):
    return torch.cat([(after[name] - before[name]).flatten() for name in before])


def errors_of(found, expected):
    """Relative errors. A gradient that is zero by symmetry, as before a batch norm, is held against a typical one."""
    norms = {name: float(expected[name].norm()) for name in found}
    typical = statistics.median(norms.values())
    return {
        name: float((found[name] - expected[name]).norm()) / (norm if norm > 1e-3 * typical else typical)
        for name, norm in norms.items()
    }


def judge(title, errors, limits):
    name = max(errors, key=lambda name: errors[name] / limits[name] if math.isfinite(errors[name]) else math.inf)
    wrong = [name for name in errors if not errors[name] <= limits[name]]
    middle = statistics.median(errors.values())
    print(
        f"{'WRONG' if wrong else 'ok':5} {title:28} {len(errors)} figures, median {middle:.1e}; nearest its limit: "
        f"{name} {errors[name]:.1e} of {limits[name]:.1e}",
        *([f"{len(wrong)} wrong, last {wrong[-3:]}"] if wrong else []),
        flush=True,
    )
    return not wrong


def check_model(title, model, sizes, precision, dump):
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = precision == "tf32"
    exact, theirs = (reference(model, sizes, dump, dtype) for dtype in (torch.float64, dump.dtype))
    logits = dump.read("logits", dump.dtype).view(sizes["batch_size"], -1)[:, : exact["logits"].shape[1]]
    ours = dump.gradients() | {"loss": torch.tensor(dump.facts["loss"]).cuda(), "logits": logits}
    # 16-bit weights are rounded at random, and the choices are known only for the first step.
    if dump.dtype == torch.float32 and "image_size" not in sizes:
        ours["update"] = change(dump.weights("weights"), dump.weights("updated"))
    limits = {
        name: max(PRECISIONS[precision][2], min(0.3, 2 * each)) for name, each in errors_of(theirs, exact).items()
    }
    return judge(title, errors_of(ours, exact), limits)


def check_group(title, _model, _sizes, precision, dumps):
    if "odd_steps" in dumps[0].facts:
        odd = [facts["odd_steps"] for facts in (*dumps[0].peers, dumps[0].facts)]
        assert odd[-1] > 0 and not any(odd[:-1]), f"a flipped bit must count against the last rank alone: {odd}"
    group, alone = (dump.gradients() for dump in dumps)
    return judge(title, errors_of(group, alone), dict.fromkeys(alone, PRECISIONS[precision][2]))


def group_dumps(model, sizes, precision):
    return Dump(model, sizes | dict(batch_size=sizes["batch_size"] // RANKS), precision, RANKS), Dump(
        model, sizes, precision
    )


def main():
    cases = [
        (f"{model} {each}", check_model, Dump, (model, sizes, each))
        for model, sizes, precisions in CASES
        for each in precisions
    ]
    cases += [(f"group {case[0]} {case[2]}", check_group, group_dumps, case) for case in GROUP_CASES]
    cases = [case for case in cases if re.search("".join(sys.argv[2:]), case[0])]
    passed = []
    with ThreadPoolExecutor(4) as pool:
        for (title, check, _, case), dump in zip(cases, [pool.submit(make, *case) for _, _, make, case in cases]):
            try:
                passed.append(check(title, *case, dump.result()))
            except Exception as failure:
                print(f"WRONG {title}: {failure!r:.300}", flush=True)
                passed.append(False)
    print(f"{sum(passed)} of {len(passed)} cases agree")
    sys.exit(0 if passed and all(passed) else 1)


if __name__ == "__main__":
    main()
