#!/usr/bin/env python3
"""Measures sb's network benchmarks beside their peers, in turn, and prints a Markdown table.

  tests/cluster/with_hosts.sh 2 scripts/bench_network.py tcp [--streams N] [--rate 1gbit]
  tests/cluster/with_hosts.sh 2 scripts/bench_network.py gpcnet PATH_OF_NETWORK_TEST
  tests/network/with_soft_roce.sh build scripts/bench_network.py rdma

`tcp` exits with 1 unless sb reaches 95% of iperf3 in half its time.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

SB = Path(__file__).resolve().parent.parent / "build/bin/sb"
HOSTS = "node1,node2"
Figures = dict[str, float]


@dataclass
class Runs:
    """One program's figures and wall times, a run each."""

    figures: list[Figures] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    def add(self, measure: Callable[[], Figures]) -> None:
        start = time.monotonic()
        self.figures.append(measure())
        self.seconds.append(time.monotonic() - start)

    def values(self, name: str) -> list[float]:
        return self.seconds if name == "seconds" else [run[name] for run in self.figures]

    def cell(self, name: str) -> str:
        values = self.values(name)
        return f"{statistics.median(values):.4g} ({min(values):.4g} to {max(values):.4g})"


def compare(peer_name: str, peer: Callable[[], Figures], ours: Callable[[], Figures], runs: int) -> Figures:
    """Gives the ratio of the medians, sb's over the peer's, for each figure and for the time."""
    peer_runs, our_runs = Runs(), Runs()
    for _ in range(runs):
        peer_runs.add(peer)
        our_runs.add(ours)
    print(f"| Median of {runs} (range) | sb | {peer_name} | Ratio |\n|---|---|---|---|")
    ratios = {}
    for name in [*peer_runs.figures[0], "seconds"]:
        ratios[name] = statistics.median(our_runs.values(name)) / statistics.median(peer_runs.values(name))
        print(f"| {name} | {our_runs.cell(name)} | {peer_runs.cell(name)} | {ratios[name]:.2f} |")
    return ratios


def output_of(*words: str) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, timeout=300).stdout


def run_sb(benchmark: str, parameters: dict[str, object], hosts: str) -> Figures:
    """The first host's figures, without the benchmark's name in front."""
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.yaml")
        entry = {"enable": True, "parameters": parameters}
        config.write_text(json.dumps({"superbench": {"benchmarks": {benchmark: entry}}}))
        words = [str(SB), "run", "-l", hosts, "-c", str(config), "--output-dir", f"{folder}/out"]
        run = subprocess.run(words, capture_output=True, text=True, timeout=300, check=False)
        if run.returncode != 0:
            sys.exit(run.stdout + run.stderr)
        summary = json.loads(Path(folder, "out/results-summary.jsonl").read_text().splitlines()[0])
    return {name.removeprefix(benchmark + "/"): value for name, value in summary.items()}


def with_server(server: list[str], list_listeners: list[str], client: list[str]) -> str:
    """Gives the client's output. It starts once `list_listeners` prints something."""
    with subprocess.Popen(server, stdout=subprocess.DEVNULL) as process:
        try:
            while not output_of(*list_listeners):
                if process.poll() is not None:
                    sys.exit(f"{' '.join(server)} failed")
                time.sleep(0.01)
            return output_of(*client)
        finally:
            process.kill()


def on(host: str, *words: str) -> list[str]:
    return ["ip", "netns", "exec", host, *words]


def bench_tcp(options: argparse.Namespace) -> bool:
    if options.rate:
        for host in HOSTS.split(","):
            output_of(*on(host, *f"tc qdisc add dev eth0 root tbf rate {options.rate} burst 128k latency 10ms".split()))

    def iperf3() -> Figures:
        report = with_server(
            on("node1", "iperf3", "--server", "--one-off"),
            on("node1", "ss", "-Hltn", "sport = 5201"),
            on("node2", "iperf3", "--client", "node1", "--parallel", str(options.streams), "--json"),
        )
        return {"GB/s": json.loads(report)["end"]["sum_received"]["bits_per_second"] / 8e9}

    def ours() -> Figures:
        return {"GB/s": run_sb("tcp-bw", {"streams": options.streams}, HOSTS)["link_131072_bw_0_0:node2_node1:0"]}

    ratios = compare("iperf3", iperf3, ours, options.runs)
    return ratios["GB/s"] >= 0.95 and ratios["seconds"] <= 0.5


def bench_gpcnet(options: argparse.Namespace) -> bool:
    names_by_row = ["rr_two-sided_lat", "rr_get_lat", "rr_two-sided_bw", "rr_put_bw", "rr_two-sided+sync_bw"]
    names_by_row += ["nat_two-sided_bw", "multiple_allreduce_time", "multiple_alltoall_bw"]

    def gpcnet() -> Figures:
        flags = f"--allow-run-as-root --bind-to none --mca osc ^ucx --wdir /run/front --host {HOSTS}"
        table = output_of("mpirun", *flags.split(), str(options.program.resolve()))
        averages = re.findall(r"B\) \| +([\d.]+) \|", table)
        return {f"{name}_avg": float(value) for name, value in zip(names_by_row, averages, strict=True)}

    compare("GPCNeT", gpcnet, lambda: run_sb("gpcnet-network-test", {}, HOSTS), options.runs)
    return True


def bench_rdma(options: argparse.Namespace) -> bool:
    def perftest(command: str, size: int) -> Figures:
        words = [command, "-d", "rxe0", "-x", "1", "-F", "-s", str(size), "-n", "1000", "--report_gbits"]
        table = with_server(words, ["ss", "-Hltn", "sport = 18515"], [*words, "127.0.0.1"])
        row = next(line.split() for line in table.splitlines() if line.split()[:1] == [str(size)])
        # The message rate has more digits than the bandwidth.
        return {command: float(row[4]) * size / 1e3 if command.endswith("bw") else float(row[5])}

    def ours(command: str, size: int) -> Figures:
        with tempfile.NamedTemporaryFile("w") as rounds:
            print("0,0", file=rounds, flush=True)
            parameters = {"command": command, "msg_size": size, "ib_dev": "rxe0", "config": rounds.name}
            figures = run_sb("ib-traffic", parameters, "localhost")
        return {command: next(value for name, value in figures.items() if name.startswith(command))}

    cases = [(f"ib_{verb}_{kind}", size) for kind, size in (("bw", 65536), ("lat", 8)) for verb in ("write", "read", "send")]

    def each_case(measure: Callable[[str, int], Figures]) -> Callable[[], Figures]:
        return lambda: {name: value for case in cases for name, value in measure(*case).items()}

    compare("perftest", each_case(perftest), each_case(ours), options.runs)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=3)
    commands = parser.add_subparsers(required=True)
    tcp = commands.add_parser("tcp")
    tcp.add_argument("--streams", type=int, default=4)
    tcp.add_argument("--rate", help="shape the link to this rate, as tc writes it")
    tcp.set_defaults(bench=bench_tcp)
    gpcnet = commands.add_parser("gpcnet")
    gpcnet.add_argument("program", type=Path)
    gpcnet.set_defaults(bench=bench_gpcnet)
    commands.add_parser("rdma").set_defaults(bench=bench_rdma)
    options = parser.parse_args()
    sys.exit(0 if options.bench(options) else 1)


if __name__ == "__main__":
    main()
