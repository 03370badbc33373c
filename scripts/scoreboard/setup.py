"""What the scoreboard was given to work with."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Unavailable(Exception):
    """The hardware or a peer is not there."""


@dataclass(frozen=True)
class Setup:
    sb: Path
    build: Path
    #: For inputs that rows share. It is removed at the end.
    scratch: Path
    peer_folders: Sequence[Path] = ()
    superbench: Path | None = None
    #: Has what SuperBench's modules import.
    python: Path = Path(sys.executable)

    def peer(self, program: str) -> str:
        for folder in self.peer_folders:
            if found := shutil.which(program, path=folder):
                return found
        raise Unavailable(f"`{program}` is in no folder of `--peers`")

    def superbench_tree(self) -> Path:
        if self.superbench is None:
            raise Unavailable("`--superbench` was not given")
        return self.superbench
