"""Trains a small transformer with PyTorch's DistributedDataParallel, as a check for sb's `command` benchmark.

sb starts one process for each rank, as torchrun would, so the script needs no launcher.
"""

import argparse
import contextlib
import json
import os
import statistics
import sys
import time
from collections.abc import Iterator

import torch
import torch.distributed as dist

WARM_UP_STEPS = 3


@contextlib.contextmanager
def waiting_for_the_culprit() -> Iterator[None]:
    """sb holds a failure against its host, so a rank that has only lost its peers waits to be stopped."""
    try:
        yield
    except RuntimeError as error:
        if isinstance(error, dist.DistError) or "gloo" in str(error).lower():
            print(error, file=sys.stderr, flush=True)
            time.sleep(30)
        raise


def train(model: torch.nn.Module, batch: torch.Tensor, steps: int) -> tuple[list[float], list[float]]:
    """Gives each step's loss and its time in seconds."""
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)
    losses, times = [], []
    for _ in range(steps):
        start = time.perf_counter()
        optimizer.zero_grad()
        loss = torch.nn.functional.mse_loss(model(batch), batch)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
        times.append(time.perf_counter() - start)
    return losses, times


def agrees_with_most_ranks(model: torch.nn.Module) -> bool:
    """All ranks have applied the same gradients, so they must hold the same bits."""
    checksum = torch.stack([weights.detach().view(torch.int32).sum() for weights in model.parameters()]).sum()
    checksums = [torch.empty_like(checksum) for _ in range(dist.get_world_size())]
    dist.all_gather(checksums, checksum)
    return 2 * sum(bool(other == checksum) for other in checksums) > len(checksums)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--width", type=int, default=1024)
    parser.add_argument("--steps", type=int, default=20)
    options = parser.parse_args()
    if options.device == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))

    with waiting_for_the_culprit():
        # It reads RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT.
        dist.init_process_group("nccl" if options.device == "cuda" else "gloo")
        torch.manual_seed(dist.get_rank())
        layer = torch.nn.TransformerEncoderLayer(options.width, 8, 4 * options.width, dropout=0, batch_first=True)
        model = torch.nn.parallel.DistributedDataParallel(layer.to(options.device))
        batch = torch.randn(8, 64, options.width, device=options.device)
        losses, times = train(model, batch, WARM_UP_STEPS + options.steps)
        agrees = agrees_with_most_ranks(model)
        dist.destroy_process_group()

    if not agrees:
        sys.exit("its weights differ from those of the other ranks")
    if not losses[-1] < losses[0]:
        sys.exit(f"the loss went from {losses[0]} to {losses[-1]}")
    print(json.dumps({"step_time": 1000 * statistics.median(times[WARM_UP_STEPS:])}))


if __name__ == "__main__":
    main()
