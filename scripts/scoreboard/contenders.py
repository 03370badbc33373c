"""The usual ways to run sb and its peers."""

import json
import re
import shlex
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .process import Failed, Finished, Words, run, start
from .row import Contender, Peer, Sample
from .setup import Setup, Unavailable

Parameters = Mapping[str, object]
#: A config's entries by name, less their `enable`.
Entries = Mapping[str, Mapping[str, object]]

HEALTHY, FAULTY, COULD_NOT_TELL = range(3)


def first_finding(finished: Finished) -> str:
    finding = re.search(r"^(?:  .*?|could not tell): (.*)", finished.out, re.MULTILINE)
    return finding[1] if finding else finished.last_words()


@dataclass(frozen=True)
class SbRun:
    """`sb run` of a config. The sample's values are the first host's metrics."""

    entries: Entries
    arguments: Sequence[str] = ()

    def words(self, setup: Setup, folder: Path) -> Words:
        config = folder / "config.yaml"
        entries = {name: {"enable": True, **entry} for name, entry in self.entries.items()}
        config.write_text(json.dumps({"superbench": {"benchmarks": entries}}))
        return [setup.sb, "run", "-c", config, "--output-dir", folder / "out", *self.arguments]

    def start(self, setup: Setup, folder: Path) -> subprocess.Popen[bytes]:
        return start(self.words(setup, folder))

    def __call__(self, setup: Setup) -> Sample:
        with tempfile.TemporaryDirectory() as folder:
            finished = run(self.words(setup, Path(folder)), good_codes=(HEALTHY, FAULTY, COULD_NOT_TELL))
            summary = Path(folder, "out/results-summary.jsonl")
            if not summary.exists():
                raise Failed(finished.last_words())
            metrics = json.loads(summary.read_text().partition("\n")[0])
        figures = {name: each for name, each in metrics.items() if name != "node" and "/return_code" not in name}
        if finished.code == COULD_NOT_TELL and not figures:
            raise Unavailable(first_finding(finished))
        return Sample.of(finished, figures, first_finding(finished) if finished.code != HEALTHY else "")


def benchmarks(suite: Mapping[str, Parameters], hosts: str | None = None) -> SbRun:
    return SbRun({name: {"parameters": each} for name, each in suite.items()}, ["-l", hosts] if hosts else [])


def check(line: str) -> Mapping[str, object]:
    """An entry of the `command` benchmark."""
    return {"parameters": {"run": line}}


def sb_command(arguments: Words, good_codes: Sequence[int] = (HEALTHY,)) -> Contender:
    """Runs in a folder of its own, which takes what the command writes."""

    def measure(setup: Setup) -> Sample:
        with tempfile.TemporaryDirectory() as folder:
            finished = run([setup.sb, *arguments], folder=Path(folder), good_codes=(*good_codes, COULD_NOT_TELL))
        if finished.code == COULD_NOT_TELL:
            # A mistake in the command gives no verdict.
            raise Unavailable(first_finding(finished)) if finished.out else Failed(finished.last_words())
        return Sample.of(finished)

    return measure


def in_turn(*contenders: Contender) -> Contender:
    def measure(setup: Setup) -> Sample:
        samples = [contender(setup) for contender in contenders]
        return Sample(sum(each.seconds for each in samples), "".join(each.output for each in samples))

    return measure


def program(line: str, variables: Mapping[str, str] | None = None) -> Contender:
    """Runs a peer in its own folder. The output starts with `line`, to tell it from that of other runs."""

    def measure(setup: Setup) -> Sample:
        name, *arguments = shlex.split(line)
        path = setup.peer(name)
        finished = run([path, *arguments], folder=Path(path).parent, variables=variables)
        return Sample(finished.seconds, f"{line}\n{finished.out}")

    return measure


def peer_program(name: str, *lines: str) -> Peer:
    return Peer(name, in_turn(*map(program, lines)))


def run_superbench(setup: Setup, arguments: Words, variables: Mapping[str, str] | None = None) -> Finished:
    """Runs Python with SuperBench's modules at hand."""
    return run([setup.python, *arguments], folder=setup.superbench_tree(), variables=variables)


def run_peer_script(
    setup: Setup,
    script: str,
    suite: Mapping[str, Parameters],
    *,
    flags: Sequence[str] = (),
    variables: Mapping[str, str] | None = None,
) -> Sample:
    """One of the superbench_*.py beside this file, which take a benchmark and its options in each argument."""
    lines = [" ".join([name, *(f"--{key} {each}" for key, each in given.items())]) for name, given in suite.items()]
    return Sample.of(run_superbench(setup, [Path(__file__).with_name(script), *flags, *lines], variables))
