"""The commands that work on this machine alone, with whatever hardware it has."""

from collections.abc import Iterator

from ..contenders import run_superbench, sb_command
from ..row import Peer, Row, Sample, Target
from ..setup import Setup


def superbench(line: str) -> Peer:
    start = "import sys; from superbench.cli.sb import main; main()"
    return Peer("SuperBench", lambda setup: Sample.of(run_superbench(setup, ["-c", start, *line.split()])))


def row(
    command: str, arguments: str = "", *, peer: bool = False, most_seconds: float | None = None, large: bool = False
) -> Row:
    line = f"{command} {arguments}"
    return Row(
        [f"sb {command}"],
        f"`{arguments}`" if arguments else "",
        sb_command(line.split()),
        superbench(line) if peer else None,
        time_target=Target(most=most_seconds),
        large=large,
    )


def rows(_: Setup) -> Iterator[Row]:
    yield row("--help", peer=True, most_seconds=0.01)
    yield row("version", peer=True)
    yield row("benchmark list")
    yield row("benchmark list-parameters")
    yield row("benchmark reference")
    yield row("check", most_seconds=5)
    yield row("node info")
    yield row("bench", "cpu-stream -a array_size=[48M,384M]")
    yield row("exec", "-C superbench.enable=cpu-stream")
    yield row("run", "--level standard -l gpu[0001-4096] --dry-run")
    yield row("run", "--level quick", most_seconds=15)
    yield row("run", "--level standard", most_seconds=120, large=True)
