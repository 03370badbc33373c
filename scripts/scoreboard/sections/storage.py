"""The storage benchmarks, on the disk of the scratch folder."""

import json
import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..contenders import benchmarks
from ..process import run
from ..row import Contender, Figure, Peer, Row, Sample, Target, large, value
from ..setup import Setup

RATE = "train_throughput_mean_samples_per_second"
UTILISATION = "train_au_mean_percentage"


def disk(scratch: Path, job: str, mebibytes: int) -> Row:
    pattern, mix = job.split("_")
    directions = ["read", "write"] if mix == "readwrite" else [mix]

    def run_fio(setup: Setup) -> Sample:
        """With SuperBench's options, but for the times."""
        order = "rw" if mix == "readwrite" else mix
        shape = f"--rw={order} --bs=128k" if pattern == "seq" else f"--rw=rand{order} --bs=4k --numjobs=4"
        timing = "--time_based=1 --ramp_time=1 --runtime=3 --rwmixread=80 --norandommap=1 --lat_percentiles=1"
        common = (
            f"--name=job --size={mebibytes}M --direct=1 --thread=1 --ioengine=libaio --iodepth=64 --group_reporting=1"
        )
        with tempfile.NamedTemporaryFile(dir=scratch) as file:
            fio = [setup.peer("fio"), f"--filename={file.name}", "--output-format=json", *common.split()]
            filling = run([*fio, "--rw=write", "--bs=128k", "--end_fsync=1"])
            finished = run([*fio, *shape.split(), *timing.split()])
        report = json.loads(finished.out)["jobs"][0]
        values = {f"{way}_iops": report[way]["iops"] for way in directions}
        values |= {f"{way}_lat_ns_95.0": report[way]["lat_ns"]["percentile"]["95.000000"] for way in directions}
        return Sample(filling.seconds + finished.seconds, values=values)

    iops = value(f"{directions[0]}_iops")
    latency = value(f"{directions[0]}_lat_ns_95", 1e-6)
    return Row(
        ["disk-benchmark"],
        f"`{job}`, {mebibytes} MiB",
        benchmarks({"disk-benchmark": {"directories": [str(scratch)], "jobs": [job], "scratch_size": f"{mebibytes}M"}}),
        Peer("fio for 4 s", run_fio),
        [
            Figure(f"{directions[0]}s a second", iops, iops, target=Target(least_ratio=0.97)),
            Figure("95th percentile, ms", latency, latency, lower_is_better=True),
        ],
    )


@dataclass(frozen=True)
class Workload:
    """One epoch as one H100, from a cold page cache. Both sides read the same files, which sb generates."""

    model: str
    files: int
    #: For a run of two steps, whose CPU time is taken off so that starting up counts for neither side.
    fewest_files: int
    sample_bytes: int | None = None

    def folder(self, setup: Setup) -> Path:
        return setup.scratch / self.model

    def run_sb(self, setup: Setup, files: int, **more: object) -> Sample:
        parameters = {
            "model": self.model,
            "data_folder": str(self.folder(setup)),
            "num_files_train": files,
            "epochs": 1,
        }
        size = {"record_length": self.sample_bytes} if self.sample_bytes else {}
        return benchmarks({"mlperf-storage": parameters | size | more})(setup)

    def train_ours(self, setup: Setup, files: int, out: Path) -> Sample:
        return self.run_sb(setup, files, results_dir=str(out), au_floor=0)

    def train_theirs(self, setup: Setup, files: int, out: Path) -> Sample:
        settings = [f"dataset.data_folder={self.folder(setup)}", f"dataset.num_files_train={files}", "train.epochs=1"]
        settings += ["workflow.generate_data=False", f"checkpoint.checkpoint_folder={out}", f"output.folder={out}"]
        words = [setup.peer("dlio"), f"workload={self.model}_h100", f"hydra.run.dir={out}"]
        return Sample.of(run([*words, *(f"++workload.{setting}" for setting in settings)]))

    def contender(self, train: Callable[[Setup, int, Path], Sample]) -> Contender:
        def train_cold(setup: Setup, files: int, out: str) -> Sample:
            for path in (self.folder(setup) / "train").iterdir():
                with path.open("rb") as file:
                    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            return train(setup, files, Path(out))

        def measure(setup: Setup) -> Sample:
            if not self.folder(setup).exists():
                self.run_sb(setup, self.files, action="generate")
            with tempfile.TemporaryDirectory() as short_out, tempfile.TemporaryDirectory() as out:
                short = train_cold(setup, self.fewest_files, short_out)
                whole = train_cold(setup, self.files, out)
                summary = json.loads(min(Path(out).rglob("summary.json")).read_text())
            samples = (self.files - self.fewest_files) * summary["num_samples_per_file"]
            cpu_seconds = whole.values["cpu_seconds"] - short.values["cpu_seconds"]
            values = {name: summary["metric"][name] for name in (RATE, UTILISATION)}
            return Sample(
                whole.seconds, values=values | {"cpu_ms": 1e3 * cpu_seconds / samples}, complaint=whole.complaint
            )

        return measure

    def row(self) -> Row:
        size = f" of {self.sample_bytes / 1e6:g} MB" if self.sample_bytes else ""
        return Row(
            ["mlperf-storage"],
            f"{self.model}, {self.files} files{size}",
            self.contender(self.train_ours),
            Peer("DLIO", self.contender(self.train_theirs)),
            [
                # MLPerf Storage takes results within 5% for the same.
                Figure("samples a second", value(RATE), value(RATE), target=Target(least_ratio=0.95)),
                Figure("utilisation, %", value(UTILISATION), value(UTILISATION), target=Target(least_ratio=0.95)),
                Figure(
                    "CPU ms a sample",
                    value("cpu_ms"),
                    value("cpu_ms"),
                    lower_is_better=True,
                    target=Target(least_ratio=2),
                ),
            ],
            large=True,
        )


def rows(setup: Setup) -> Iterator[Row]:
    for job in ("seq_read", "seq_write", "rand_read", "rand_write"):
        yield disk(setup.scratch, job, 768)
    for job in ("seq_readwrite", "rand_readwrite"):
        yield large(disk(setup.scratch, job, 3072))
    yield Workload("cosmoflow", files=700, fewest_files=2).row()
    yield Workload("resnet50", files=20, fewest_files=1).row()
    # Files of a twentieth of the size make 80 steps of what would be four.
    yield Workload("unet3d", files=560, fewest_files=14, sample_bytes=7_300_000).row()
