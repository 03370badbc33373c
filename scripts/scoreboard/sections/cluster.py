"""What it costs to run on many hosts."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..contenders import SbRun, check, sb_command
from ..places import host_list, mpirun, namespace_hosts, plant_fault
from ..process import Failed, run
from ..row import Figure, Peer, Row, Sample, Target, large, value
from ..setup import Setup, Unavailable

EMPTY_MPI_PROGRAM = "#include <mpi.h>\nint main(void) { MPI_Init(0, 0); return MPI_Finalize(); }\n"
BUDGET_SECONDS = 15


def checks(hosts: int, lines: list[str], *arguments: str) -> SbRun:
    return SbRun(
        {f"command:{step}": check(line) for step, line in enumerate(lines)}, ["-l", host_list(hosts), *arguments]
    )


def steps(hosts: int, count: int) -> Row:
    def run_empty_program(setup: Setup) -> Sample:
        # The hosts do not see the scratch folder.
        program = Path("/run/empty")
        source = setup.scratch / "empty.c"
        source.write_text(EMPTY_MPI_PROGRAM)
        run(["mpicc", source, "-o", program])
        return Sample.of(run([*mpirun(hosts), program]))

    return Row(
        ["sb run"],
        f"{count} step{'s' * (count > 1)} on {hosts} hosts",
        checks(hosts, ["true"] * count),
        Peer("mpirun of an empty program", run_empty_program),
        place=namespace_hosts(hosts),
    )


def wait_for_marks(process: subprocess.Popen[bytes], count: int) -> None:
    """Until that many hosts have begun their check."""
    while len(list(Path("/run").glob("began-*"))) < count:
        if process.poll() is not None:
            raise Failed(f"sb exited with {process.returncode} before its checks began")
        time.sleep(0.1)


def cpu_seconds_by_process(name: str) -> Mapping[str, float]:
    def spent(process: str) -> float:
        return sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{process}/task").glob("*/schedstat")) / 1e9

    return {process: spent(process) for process in run(["pgrep", "-x", name]).out.split()}


def idle(hosts: int) -> Row:
    window = 5
    programs = ["sb-agent", "sb-supervisor", "orted"]

    def measure(setup: Setup) -> Sample:
        with checks(hosts, ["touch /run/began-$SB_NODE_NAME; exec sleep 600"]).start(setup, setup.scratch) as process:
            try:
                wait_for_marks(process, hosts)
                time.sleep(1)
                started = time.perf_counter()
                before = [cpu_seconds_by_process(name) for name in programs]
                time.sleep(window)
                after = [cpu_seconds_by_process(name) for name in programs]
                seconds = time.perf_counter() - started
            finally:
                process.terminate()
        spent = sum(
            statistics.median(late[each] - early[each] for each in late)
            for early, late in zip(before, after, strict=True)
        )
        return Sample(seconds, values={"share": 100 * spent / seconds})

    figure = Figure("a host's load, % of a core", value("share"), lower_is_better=True, target=Target(most=1))
    return Row(
        ["sb run"],
        f"waiting on {hosts} hosts",
        measure,
        figures=[figure],
        place=namespace_hosts(hosts),
        once=True,
        timed=False,
    )


def budget(hosts: int) -> Row:
    def measure(setup: Setup) -> Sample:
        stubborn = "trap '' TERM; touch /run/began-$SB_NODE_NAME; sleep 600"
        started = time.perf_counter()
        with checks(hosts, [stubborn], "--budget", f"{BUDGET_SECONDS}s").start(setup, setup.scratch) as process:
            wait_for_marks(process, hosts)
            plant_fault("frozen", "node1")
        return Sample(time.perf_counter() - started)

    return Row(
        ["sb run"],
        f"`--budget {BUDGET_SECONDS}s`; a host freezes, and checks ignore SIGTERM",
        measure,
        time_target=Target(most=BUDGET_SECONDS),
        place=namespace_hosts(hosts),
        once=True,
    )


def simulation(hosts: int) -> Row:
    def measure(setup: Setup) -> Sample:
        simulator = setup.build / "tests/simulate_cluster"
        if not simulator.exists():
            raise Unavailable("`make test` has not built the simulator")
        # It fails unless exactly the hosts with planted faults are blamed.
        with tempfile.TemporaryDirectory(dir=setup.scratch) as folder:
            return Sample.of(run([simulator, str(hosts), folder]))

    memory = Figure("memory, MB", value("megabytes"), lower_is_better=True)
    return Row(
        ["sb run"], f"33 tasks on each of {hosts:,} simulated hosts", measure, figures=[memory], large=True, once=True
    )


def deploy(hosts: int) -> Row:
    def measure(setup: Setup) -> Sample:
        # Each host has its own home folder, in memory.
        sample = sb_command(["deploy", "-l", host_list(hosts), "--install-dir", "deployed"])(setup)
        for host in host_list(hosts).split(","):
            run(["ssh", host, "rm -r ~/deployed"])
        return sample

    return Row(["sb deploy"], f"{hosts} hosts", measure, place=namespace_hosts(hosts))


def rows(_: Setup) -> Iterator[Row]:
    yield steps(12, 1)
    yield steps(12, 60)
    yield large(steps(96, 1))
    yield idle(12)
    yield budget(6)
    yield simulation(10_000)
    yield deploy(6)
