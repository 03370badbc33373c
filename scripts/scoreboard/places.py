"""The made-up clusters in which rows run that need more than one host."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from .process import Words, run
from .setup import ROOT, Setup, Unavailable

#: Gives the words to put before a command, so that it runs there.
Place = Callable[[Setup], Words]


def with_hosts(count: int) -> Words:
    """The hosts node1 to nodeCOUNT, with a real sshd each."""
    return [ROOT / "tests/cluster/with_hosts.sh", str(count)]


def namespace_hosts(count: int) -> Place:
    def prefix(_: Setup) -> Words:
        if os.geteuid() != 0:
            raise Unavailable("making hosts in network namespaces needs root")
        return with_hosts(count)

    return prefix


def host_list(count: int) -> str:
    return ",".join(f"node{number}" for number in range(1, count + 1))


def on_host(host: str, *words: str | Path) -> Words:
    return ["ip", "netns", "exec", host, *words]


def mpirun(hosts: int) -> Words:
    settings = [
        "pml ob1",
        "btl tcp,self",
        "osc ^ucx",
        "plm_rsh_no_tree_spawn 1",
        "routed direct",
        "mpi_yield_when_idle 1",
    ]
    flags = f"--allow-run-as-root --bind-to none --wdir /run/front --host {host_list(hosts)}".split()
    return ["mpirun", *flags, *(word for setting in settings for word in ("--mca", *setting.split()))]


def soft_roce_guest(setup: Setup) -> Words:
    if not shutil.which("qemu-system-x86_64"):
        raise Unavailable("the guest with Soft-RoCE needs qemu")
    return [ROOT / "tests/network/with_soft_roce.sh", setup.build]


def plant_fault(*fault: str) -> None:
    # It fails when what it should break is not there at that moment, which is then one fault fewer.
    run([ROOT / "tests/cluster/plant_fault.sh", *fault], good_codes=range(256))
