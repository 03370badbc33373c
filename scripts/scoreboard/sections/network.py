"""The network benchmarks, between network namespaces and on Soft-RoCE."""

import json
from collections.abc import Iterator

from ..contenders import Parameters, benchmarks
from ..places import host_list, mpirun, namespace_hosts, on_host, soft_roce_guest
from ..process import Finished, Words, run, run_against_server
from ..row import Contender, Figure, Peer, Row, Sample, Target, printed, value
from ..setup import Setup

PAIR = host_list(2)


def listeners(port: int) -> Words:
    return ["ss", "-Hltn", f"sport = {port}"]


def node2_to_node1(server: Words, port: int, client: Words) -> Finished:
    return run_against_server(on_host("node1", *server), on_host("node1", *listeners(port)), on_host("node2", *client))


def tcp_bandwidth(streams: int, rate: str | None = None) -> Row:
    def ours(setup: Setup) -> Sample:
        for host in PAIR.split(",") if rate else []:
            run(on_host(host, *f"tc qdisc replace dev eth0 root tbf rate {rate} burst 128k latency 10ms".split()))
        return benchmarks({"tcp-bw": {"streams": streams}}, PAIR)(setup)

    def run_iperf3(setup: Setup) -> Sample:
        iperf3 = setup.peer("iperf3")
        client = [iperf3, "--client", "node1", "--parallel", str(streams), "--json"]
        finished = node2_to_node1([iperf3, "--server", "--one-off"], 5201, client)
        return Sample(finished.seconds, values=json.loads(finished.out)["end"]["sum_received"])

    return Row(
        ["tcp-bw"],
        f"{streams} stream{'s' * (streams > 1)}, {f'shaped to {rate}' if rate else 'unshaped'}",
        ours,
        Peer("iperf3, one way", run_iperf3),
        [
            Figure(
                "GB/s", value("link_.*:node2_node1"), value("bits_per_second", 1 / 8e9), target=Target(least_ratio=0.95)
            )
        ],
        time_target=Target(least_ratio=2),
        large=not rate,
        place=namespace_hosts(2),
    )


def tcp_latency(size: int) -> Row:
    def run_qperf(setup: Setup) -> Sample:
        qperf = setup.peer("qperf")
        return Sample.of(node2_to_node1([qperf], 19765, [qperf, "node1", "-m", str(size), "-uu", "tcp_lat"]))

    return Row(
        ["tcp-lat"],
        f"{size:,} bytes",
        benchmarks({"tcp-lat": {"msg_size": size}}, PAIR),
        Peer("qperf", run_qperf),
        [Figure("µs", value("slowest"), printed(r"latency += +(\S+) ns", 1e-3), lower_is_better=True)],
        large=size > 1024,
        place=namespace_hosts(2),
    )


def tcp_connectivity(hosts: int) -> Row:
    def run_tcping(setup: Setup) -> Sample:
        return Sample.of(run(on_host("node1", setup.peer("tcping"), "--port", "22", "--count", "10", "node2")))

    return Row(
        ["tcp-connectivity"],
        f"{hosts} hosts",
        benchmarks({"tcp-connectivity": {}}, host_list(hosts)),
        Peer("tcping, one pair", run_tcping),
        large=hosts > 2,
        place=namespace_hosts(hosts),
    )


def gpcnet(program: str, hosts: int) -> Peer:
    return Peer("GPCNeT", lambda setup: Sample.of(run([*mpirun(hosts), setup.peer(program)])))


def gpcnet_test() -> Row:
    def figure(name: str, metric: str, title: str) -> Figure:
        return Figure(name, value(f"/{metric}_avg"), printed(rf"{title} \(\d+ B\) \| +(\S+)"), "µs" in name)

    return Row(
        ["gpcnet-network-test"],
        "2 hosts",
        benchmarks({"gpcnet-network-test": {}}, PAIR),
        gpcnet("network_test", 2),
        [
            figure("ring latency, µs", "rr_two-sided_lat", "RR Two-sided Lat"),
            figure("ring, MiB/s", "rr_two-sided_bw", "RR Two-sided BW"),
            figure("allreduce, µs", "multiple_allreduce_time", "Multiple Allreduce"),
        ],
        place=namespace_hosts(2),
    )


def gpcnet_load_test() -> Row:
    return Row(
        ["gpcnet-network-load-test"],
        "10 hosts",
        benchmarks({"gpcnet-network-load-test": {}}, host_list(10)),
        gpcnet("network_load_test", 10),
        large=True,
        place=namespace_hosts(10),
    )


def rdma(benchmark: str, command: str, size: int, ours: Contender) -> Row:
    def run_perftest(setup: Setup) -> Sample:
        words = [setup.peer(command), "-d", "rxe0", "-x", "1", "-F", "-s", str(size), "-n", "1000"]
        return Sample.of(run_against_server(words, listeners(18515), [*words, "127.0.0.1"]))

    if command.endswith("bw"):
        # The message rate has more digits than the bandwidth.
        figure = Figure("GB/s", value(command), printed(rf"^ *{size}(?:\s+\S+){{3}}\s+(\S+)", size / 1e3))
    else:
        figure = Figure("µs", value(command), printed(rf"^ *{size}(?:\s+\S+){{4}}\s+(\S+)"), lower_is_better=True)
    peer = Peer("perftest", run_perftest)
    return Row(
        [benchmark], f"`{command}`, {size:,} bytes", ours, peer, [figure], large=size > 1024, place=soft_roce_guest
    )


def ib_traffic(command: str, size: int) -> Row:
    def ours(setup: Setup) -> Sample:
        rounds = setup.scratch / "rounds"
        rounds.write_text("0,0\n")
        parameters: Parameters = {"command": command, "msg_size": size, "ib_dev": "rxe0", "config": str(rounds)}
        return benchmarks({"ib-traffic": parameters}, "localhost")(setup)

    return rdma("ib-traffic", command, size, ours)


def rows(_: Setup) -> Iterator[Row]:
    yield tcp_bandwidth(4, "400mbit")
    yield tcp_bandwidth(1)
    yield tcp_bandwidth(4)
    yield tcp_latency(64)
    yield tcp_latency(48_000)
    yield tcp_connectivity(2)
    yield tcp_connectivity(24)
    yield gpcnet_test()
    yield gpcnet_load_test()
    yield rdma(
        "ib-loopback", "ib_write_bw", 32768, benchmarks({"ib-loopback": {"ib_index": "rxe0", "msg_size": 32768}})
    )
    yield ib_traffic("ib_read_bw", 131072)
    yield ib_traffic("ib_send_lat", 64)
