"""Runs a program, and measures what that cost."""

import os
import shlex
import subprocess
import tempfile
import threading
import time
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Words = Sequence[str | Path]

PATIENCE_SECONDS = 900


class Failed(Exception):
    """A program did not do its job."""


@dataclass(frozen=True)
class Finished:
    code: int
    out: str
    errors: str
    seconds: float
    cpu_seconds: float
    megabytes: float

    def last_words(self) -> str:
        return " ".join((self.errors.strip() or self.out).split())[-300:]


def run(
    words: Words,
    *,
    folder: Path | None = None,
    variables: Mapping[str, str] | None = None,
    good_codes: Container[int] = (0,),
) -> Finished:
    environment = {**os.environ, **(variables or {})}
    with (
        tempfile.TemporaryFile("w+", errors="replace") as out,
        tempfile.TemporaryFile("w+", errors="replace") as errors,
    ):
        started = time.perf_counter()
        process = subprocess.Popen(
            words, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=out, stderr=errors
        )
        deadline = threading.Timer(PATIENCE_SECONDS, process.kill)
        deadline.daemon = True
        deadline.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        deadline.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        errors.seek(0)
        finished = Finished(
            code=process.returncode,
            out=out.read(),
            errors=errors.read(),
            seconds=seconds,
            cpu_seconds=usage.ru_utime + usage.ru_stime,
            megabytes=usage.ru_maxrss * 1024 / 1e6,
        )
    if finished.code not in good_codes:
        raise Failed(f"{shlex.join(map(str, words))[:100]} exited with {finished.code}: {finished.last_words()}")
    return finished


def start(words: Words) -> subprocess.Popen[bytes]:
    return subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def run_against_server(server: Words, list_listeners: Words, client: Words) -> Finished:
    """The client starts once `list_listeners` prints something."""
    with start(server) as process:
        try:
            while not run(list_listeners).out:
                if process.poll() is not None:
                    raise Failed(f"{shlex.join(map(str, server))} exited with {process.returncode}")
                time.sleep(0.01)
            return run(client)
        finally:
            process.kill()
