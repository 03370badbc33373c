"""The CPU and memory benchmarks, and `command`."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..contenders import SbRun, benchmarks, check, peer_program, program
from ..process import run
from ..row import MIB, Figure, Peer, Row, Sample, Target, large, printed, value
from ..setup import Setup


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


def memory_reads(megabytes: int) -> Row:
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
    )


def hpl_dat(order: int) -> str:
    """HPL reads a value from the start of each line. A list has its length on the line before."""

    def only(*items: int) -> list[int]:
        return [line for item in items for line in (1, item)]

    titles_and_output = ["-", "-", "HPL.out", 6]
    problem = only(order, 192)
    one_rank = [0, 1, 1, 1]
    residual_limit = [16]
    usual_algorithms = [*only(2, 4, 2, 1, 1, 1), 2, 64, 0, 0, 1, 8]
    return "".join(
        f"{each} -\n" for each in [*titles_and_output, *problem, *one_rank, *residual_limit, *usual_algorithms]
    )


def hpl(order: int) -> Row:
    def run_peer(setup: Setup) -> Sample:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "HPL.dat").write_text(hpl_dat(order))
            threads = {"OMP_NUM_THREADS": str(len(os.sched_getaffinity(0)))}
            return Sample.of(run([setup.peer("xhpl")], folder=Path(folder), variables=threads))

    return Row(
        ["cpu-hpl"],
        f"order {order}",
        benchmarks({"cpu-hpl": {"problemSize": order}}),
        Peer("HPL", run_peer),
        [Figure("GFLOPS", value("/throughput"), printed(r"^WR.* (\S+)$"))],
    )


def numa_copy(mebibytes: int) -> Row:
    return Row(
        ["numa-copy"],
        f"{mebibytes} MiB within a node",
        benchmarks({"numa-copy": {"src_node": 0, "dst_node": 0, "size": mebibytes * MIB}}),
        peer_program("mbw", f"mbw -q -t0 {mebibytes}"),
        [Figure("GB/s", value("/total_bw"), printed(r"^AVG.*Copy: (\S+)", MIB / 1e9))],
    )


def rows(_: Setup) -> Iterator[Row]:
    yield stream()
    yield large_stream()
    yield memory_reads(400)
    yield large(memory_reads(3000))
    yield hpl(3000)
    yield large(hpl(9000))
    yield numa_copy(192)
    yield large(numa_copy(1536))
    yield Row(["command"], "`true`", SbRun({"command": check("true")}))
    yield Row(
        ["command"], "`true`, 300 times", SbRun({f"command:{step}": check("true") for step in range(300)}), large=True
    )
