"""The CPU and memory benchmarks, and `command`."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..contenders import SbRun, benchmarks, check, peer_program, program
from ..process import run
from ..row import Figure, Peer, Row, Sample, Target, printed, value
from ..setup import Setup

MIB = 2**20


def stream() -> Row:
    """STREAM's size is fixed when it is built: SuperBench's is 120 million doubles."""
    return Row(
        ["cpu-stream"],
        "defaults",
        benchmarks({"cpu-stream": {}}),
        Peer("STREAM", program("stream", {"OMP_PLACES": "cores", "OMP_PROC_BIND": "spread"})),
        [
            Figure(
                f"{each}, MB/s",
                value(f"/{each}_throughput"),
                printed(rf"^{each.title()}: +(\S+)"),
                target=Target(least_ratio=1),
            )
            for each in ("copy", "triad")
        ],
        time_target=Target(least_ratio=2),
    )


def large_stream() -> Row:
    return Row(
        ["cpu-stream"],
        "arrays of 1.5 GB",
        benchmarks({"cpu-stream": {"array_size": 1_500_000_000}}),
        peer_program("likwid-bench, triad alone", "likwid-bench -t stream_mem_avx -w N:4500MB"),
        [Figure("triad, MB/s", value("/triad_throughput"), printed(r"^MByte/s:\s+(\S+)"))],
        large=True,
    )


def memory_reads(megabytes: int, large: bool) -> Row:
    parameters = {"tests": ["bandwidth_matrix", "latency_matrix"], "size": megabytes * 10**6}
    return Row(
        ["cpu-memory-bw-latency"],
        f"{megabytes} MB",
        benchmarks({"cpu-memory-bw-latency": parameters}),
        peer_program("likwid-bench, reads alone", f"likwid-bench -t load_avx -w M0:{megabytes}MB"),
        [
            Figure("reads, MB/s", value("bandwidth_matrix_numa_0_0_bw"), printed(r"^MByte/s:\s+(\S+)")),
            Figure("latency, ns", value("latency_matrix_numa_0_0_lat"), lower_is_better=True),
        ],
        large=large,
    )


def hpl(order: int, large: bool) -> Row:
    def run_peer(setup: Setup) -> Sample:
        # One rank with threads. Then: block size 192, and HPL's usual choices of algorithm.
        settings = [
            "",
            "",
            "HPL.out",
            6,
            1,
            order,
            1,
            192,
            0,
            1,
            1,
            1,
            16.0,
            1,
            2,
            1,
            4,
            1,
            2,
            1,
            1,
            1,
            1,
            1,
            1,
            2,
            64,
            0,
            0,
            1,
            8,
        ]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "HPL.dat").write_text("".join(f"{each} -\n" for each in settings))
            threads = {"OMP_NUM_THREADS": str(len(os.sched_getaffinity(0)))}
            return Sample.of(run([setup.peer("xhpl")], folder=Path(folder), variables=threads))

    return Row(
        ["cpu-hpl"],
        f"order {order}",
        benchmarks({"cpu-hpl": {"problemSize": order}}),
        Peer("HPL", run_peer),
        [Figure("GFLOPS", value("/throughput"), printed(r"^WR.* (\S+)$"))],
        large=large,
    )


def numa_copy(mebibytes: int, large: bool) -> Row:
    return Row(
        ["numa-copy"],
        f"{mebibytes} MiB within a node",
        benchmarks({"numa-copy": {"src_node": 0, "dst_node": 0, "size": mebibytes * MIB}}),
        peer_program("mbw", f"mbw -q -t0 {mebibytes}"),
        [Figure("GB/s", value("/total_bw"), printed(r"^AVG.*Copy: (\S+)", MIB / 1e9))],
        large=large,
    )


def rows(_: Setup) -> Iterator[Row]:
    yield stream()
    yield large_stream()
    yield memory_reads(400, large=False)
    yield memory_reads(3000, large=True)
    yield hpl(3000, large=False)
    yield hpl(9000, large=True)
    yield numa_copy(192, large=False)
    yield numa_copy(1536, large=True)
    yield Row(["command"], "`true`", SbRun({"command": check("true")}))
    yield Row(
        ["command"], "`true`, 300 times", SbRun({f"command:{step}": check("true") for step in range(300)}), large=True
    )
