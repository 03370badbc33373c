"""The GPU benchmarks, on one card. Peers have SuperBench's default counts unless their name says otherwise."""

import ast
import json
import re
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..contenders import Parameters, SbRun, benchmarks, in_turn, peer_program, program, run_peer_script
from ..row import MIB, Contender, Figure, Peer, Reader, Row, Sample, Target, large, printed, value
from ..setup import Setup

GEMM_TYPES = ["bf16", "fp16", "fp8e4m3", "fp32", "fp64"]
ONE_RANK = [{"name": "mpi", "proc_num": 1, "node_num": 1}]

Shape = tuple[int, int, int]
Case = Mapping[str, object]


def alone(name: str, input_text: str, parameters: Parameters, peer: Peer | None, figures: Sequence[Figure]) -> Row:
    return Row([name], input_text, benchmarks({name: parameters}), peer, figures)


def launch(launches: int | None) -> Row:
    figures = [
        Figure(
            f"by {clock}, µs", value(f"{kind}_time", 1e3), printed(rf"{kind} time: (\S+)", 1e3), lower_is_better=True
        )
        for kind, clock in (("event", "events"), ("wall", "the wall clock"))
    ]
    if launches is None:
        return alone("kernel-launch", "defaults", {}, peer_program("SuperBench", "kernel_launch_overhead"), figures)
    peer = peer_program("SuperBench", f"kernel_launch_overhead -n {launches} -i 0")
    return alone("kernel-launch", f"{launches:,} launches", {"num_steps": launches}, peer, figures)


def gemm(shape: Shape, types: Sequence[str]) -> Row:
    m, n, k = shape
    return alone(
        "cublaslt-gemm",
        f"{m} × {n} × {k}",
        {"shapes": f"{m},{n},{k}", "in_types": types},
        peer_program("SuperBench", *(f"cublaslt_gemm -m {m} -n {n} -k {k} -t {kind}" for kind in types)),
        [Figure(f"{kind}, TFLOPS", value(f"/{kind}_.*_flops"), printed(rf"-t {kind}\n.*\t(\S+)$")) for kind in types],
    )


def gemm_flops(side: int) -> Row:
    figures = [Figure(f"{unit}, TFLOPS", value(f"/{unit}_flops", 1e-3)) for unit in ("fp32", "fp16_tc")]
    return alone("gemm-flops", f"{side}³", {"m": side, "n": side, "k": side}, None, figures)


def nvbandwidth_sum(case: str, scale: float = 1) -> Reader:
    return printed(rf"^SUM {case} (\S+)", scale)


def mem_bw(mebibytes: int) -> Row:
    """SuperBench's own peer is no longer shipped. nvbandwidth counts a local copy once."""
    cases = {"h2d": "host_to_device_memcpy_ce", "d2h": "device_to_host_memcpy_ce", "d2d": "device_local_copy"}
    return alone(
        "mem-bw",
        f"{mebibytes} MiB",
        {"size": mebibytes * MIB},
        peer_program("nvbandwidth", f"nvbandwidth -b {mebibytes} -t {' '.join(cases.values())}"),
        [
            Figure(f"{way}, GB/s", value(f"/{way}_bw"), nvbandwidth_sum(case, 2 if way == "d2d" else 1))
            for way, case in cases.items()
        ],
    )


def gpu_copy(mebibytes: int) -> Row:
    flags = "--num_warm_up 20 --num_loops 100 --htod --dtoh --dtod --sm_copy --dma_copy"
    copies = ["cpu_to_gpu0_by_dma", "gpu0_to_cpu_by_sm", "gpu0_to_gpu0_by_dma", "gpu0_to_gpu0_by_sm"]
    return alone(
        "gpu-copy-bw",
        f"{mebibytes} MiB",
        {"size": mebibytes * MIB},
        peer_program("SuperBench", f"gpu_copy --size {mebibytes * MIB} {flags}"),
        [Figure(f"{copy}, GB/s", value(f"/{copy}"), printed(rf"^{copy}\S* (\S+)")) for copy in copies],
    )


def nvbandwidth(mebibytes: int) -> Row:
    cases = ["host_to_device_memcpy_ce", "device_to_host_memcpy_sm", "host_to_device_bidirectional_memcpy_sm"]
    latency = "host_device_latency_sm"
    return alone(
        "nvbandwidth",
        f"{mebibytes} MiB",
        {"buffer_size": mebibytes},
        peer_program("nvbandwidth", f"nvbandwidth -b {mebibytes}"),
        [
            *(Figure(f"{case}, GB/s", value(f"/{case}_sum_bw"), nvbandwidth_sum(case)) for case in cases),
            Figure("latency, ns", value(f"/{latency}_sum_lat"), nvbandwidth_sum(latency), lower_is_better=True),
        ],
    )


def gpu_stream(mebibytes: int) -> Row:
    names = {
        operation: f"STREAM_{operation.upper()}_double_gpu_0_buffer_[0-9]+_block_256" for operation in ("copy", "triad")
    }
    return alone(
        "gpu-stream",
        f"{mebibytes} MiB",
        {"size": mebibytes * MIB},
        peer_program("SuperBench", f"gpu_stream --size {mebibytes * MIB} --num_warm_up 20 --num_loops 100"),
        [Figure(f"{each}, GB/s", value(f"{name}_bw"), printed(rf"{name}\s+(\S+)")) for each, name in names.items()],
    )


@dataclass(frozen=True)
class Library:
    benchmark: str
    peer: str
    warm_up: int
    #: Of the peer's unit of time.
    microseconds: float

    def run_peer(self, cases: Sequence[Case]) -> Contender:
        flags = f"--num_test 100 --warm_up {self.warm_up} --num_in_step 1000 --random_seed 33931 --config_json"
        return in_turn(*(program(f"{self.peer} {flags} '{json.dumps(case, separators=(',', ':'))}'") for case in cases))

    def peer_time(self, function: object) -> Reader:
        def read(sample: Sample) -> float | None:
            steps = re.search(rf'"{function}".*?\[raw_data\]: ([^\n]*),', sample.output, re.DOTALL)
            return self.microseconds * statistics.mean(map(float, steps[1].split(","))) if steps else None

        return read

    def own_cases(self, cases: Sequence[Case]) -> Row:
        """Each case is of another function."""
        figures = [
            Figure(f"{name}, µs", value(f"name_{name}_.*_time".lower()), self.peer_time(name), lower_is_better=True)
            for name in (case["name"] for case in cases)
        ]
        parameters = {"config_json_str": [json.dumps(case) for case in cases]}
        return alone(
            self.benchmark, f"{len(cases)} other cases", parameters, Peer("SuperBench", self.run_peer(cases)), figures
        )

    def default_cases(self) -> Row:
        def run_peer(setup: Setup) -> Sample:
            module = f"superbench/benchmarks/micro_benchmarks/{self.benchmark.replace('-', '_')}.py"
            tree = ast.parse((setup.superbench_tree() / module).read_text())
            assignments = {
                ast.unparse(node.targets[0]): node.value for node in ast.walk(tree) if isinstance(node, ast.Assign)
            }
            return self.run_peer(ast.literal_eval(assignments["self.__default_params_dict_list"]))(setup)

        return alone(self.benchmark, "SuperBench's cases", {}, Peer("SuperBench", run_peer), [])


CUBLAS = Library("cublas-function", "CublasBenchmark", warm_up=8000, microseconds=1)
CUDNN = Library("cudnn-function", "CudnnBenchmark", warm_up=8, microseconds=1000)

BLAS_CASES: list[Case] = [
    {"name": "cublasSgemm", "m": 768, "n": 384, "k": 640, "transa": 0, "transb": 1},
    {
        "name": "cublasGemmEx",
        "m": 3072,
        "n": 640,
        "k": 1536,
        "transa": 1,
        "transb": 0,
        "datatype": "half",
        "use_tensor_core": True,
    },
]
CONVOLUTION: Case = {
    "algo": 1, "inputDims": [16, 64, 28, 28], "inputStride": [50176, 784, 28, 1], "inputType": 0,
    "outputDims": [16, 64, 28, 28], "outputStride": [50176, 784, 28, 1], "convType": 0, "tensorOp": False,
    "arrayLength": 2, "padA": [1, 1], "filterStrideA": [1, 1], "dilationA": [1, 1], "filterDims": [64, 64, 3, 3],
    "mode": 1,
}  # fmt: skip
CONVOLUTION_CASES = [{"name": f"cudnnConvolution{way}", **CONVOLUTION} for way in ("Forward", "BackwardData")]


def as_one_rank(suite: Mapping[str, Parameters]) -> SbRun:
    return SbRun({name: {"modes": ONE_RANK, "parameters": parameters} for name, parameters in suite.items()})


def nccl(name: str, least: int, most: int, input_text: str) -> Row:
    return Row(
        [name],
        f"one rank, {input_text}",
        as_one_rank({name: {"minbytes": least, "maxbytes": most}}),
        peer_program("nccl-tests", f"all_reduce_perf -b {least} -e {most} -f 2 -g 1 -c 0 -n 20 -w 5"),
        [
            Figure(
                "the largest, µs",
                value(f"_{most}_time"),
                printed(rf"^ *{most}(?: +\S+){{4}} +(\S+)"),
                lower_is_better=True,
            )
        ],
    )


def pytorch_products() -> Row:
    shape = {"n": 10240, "k": 6144, "m": 9216}
    suite: dict[str, dict[str, object]] = {
        "pytorch-matmul": {**shape, "mode": "nosharding"},
        "pytorch-sharding-matmul": {**shape, "mode": "allreduce"},
        "pytorch-computation-communication-overlap": {
            "m": 768,
            "n": 1536,
            "kernel": "matmul",
            "num_warmup": 4,
            "num_steps": 20,
        },
    }

    def run_peer(setup: Setup) -> Sample:
        rank = {"RANK": "0", "LOCAL_RANK": "0", "WORLD_SIZE": "1", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "29517"}
        # As in NVIDIA's containers, on which SuperBench's are built.
        tf32 = {"TORCH_ALLOW_TF32_CUBLAS_OVERRIDE": "1"}
        return run_peer_script(setup, "superbench_micro.py", suite, variables=rank | tf32)

    figures = [
        Figure(f"{label}, ms", value(f"^{name}/.*_time"), printed(rf"^{name}/\w+_time (\S+)"), lower_is_better=True)
        for label, name in zip(("matmul", "sharding", "overlap"), suite, strict=True)
    ]
    return Row(list(suite), "one rank, other shapes", as_one_rank(suite), Peer("SuperBench", run_peer), figures)


def dist_inference() -> Row:
    def median_step(sample: Sample) -> float | None:
        steps = re.findall(r"Latency of step \d+: (\S+) ms", sample.output)
        return 1e3 * statistics.median(map(float, steps)) if steps else None

    parameters = {"batch_size": 96, "input_size": 2048, "hidden_size": 3072, "num_layers": 4}
    line = "dist_inference -m 3072 -n 96 -k 2048 --alpha 1 --beta 1 --num_layers 4 --num_warmups 50 --num_iters 10000"
    return Row(
        ["pytorch-dist-inference"],
        "one rank, 4 layers",
        as_one_rank({"pytorch-dist-inference": parameters}),
        peer_program("SuperBench", line),
        [Figure("median step, µs", value("step_times_50", 1e3), median_step, lower_is_better=True)],
    )


def first_look() -> Row:
    """The three benchmarks by which the aim of a verdict in a tenth of the time is judged."""
    parts = [launch(None), gemm((8192, 8192, 8192), GEMM_TYPES), mem_bw(32)]
    entries = {
        name: entry for part in parts if isinstance(part.ours, SbRun) for name, entry in part.ours.entries.items()
    }
    return Row(
        list(entries),
        "defaults; 8192³ in five types",
        SbRun(entries),
        Peer("SuperBench, nvbandwidth", in_turn(*(part.peer.measure for part in parts if part.peer))),
        [figure for part in parts for figure in part.figures],
        time_target=Target(least_ratio=10),
    )


def rows(_: Setup) -> Iterator[Row]:
    yield large(first_look())
    yield launch(50_000)
    yield gemm((1536, 2560, 1280), ["bf16", "fp8e4m3"])
    yield large(gemm((12288, 7168, 5120), ["bf16", "fp8e4m3", "fp32"]))
    yield gemm_flops(3072)
    yield large(gemm_flops(12288))
    for library, cases in ((CUBLAS, BLAS_CASES), (CUDNN, CONVOLUTION_CASES)):
        yield library.own_cases(cases)
        yield large(library.default_cases())
    for copies, small_size, large_size in (
        (mem_bw, 6, 768),
        (gpu_copy, 12, 640),
        (nvbandwidth, 12, 160),
        (gpu_stream, 192, 1536),
    ):
        yield copies(small_size)
        yield large(copies(large_size))
    speed = [Figure("GB/s", value("/bw"))]
    yield alone("gpu-memtest", "3 GiB", {"size": "3G", "min_coverage": 0}, None, speed)
    yield large(alone("gpu-memtest", "all memory", {}, None, speed))
    yield alone(
        "gpu-sm-check", "defaults", {}, None, [Figure("tensor, µs", value("/tensor_time"), lower_is_better=True)]
    )
    power = [Figure("of the power limit, %", value("gpu_0_power_share"))]
    yield large(alone("gpu-burn", "10 s", {"time": 10}, peer_program("gpu-burn", "gpu_burn -tc 10"), power))
    yield nccl("nccl-lat", 16, 4 * MIB, "16 B to 4 MiB")
    yield large(nccl("nccl-bw", 3 * MIB, 3072 * MIB, "3 MiB to 3 GiB"))
    yield dist_inference()
    yield large(pytorch_products())
