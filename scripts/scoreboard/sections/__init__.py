"""The rows of the scoreboard, a module for each section."""

from collections.abc import Callable, Iterator

from ..row import Row
from ..setup import Setup
from . import analysis, cluster, commands, gpu, host, network, storage, training

SECTIONS: dict[str, Callable[[Setup], Iterator[Row]]] = {
    "gpu": gpu.rows,
    "training": training.rows,
    "host": host.rows,
    "storage": storage.rows,
    "network": network.rows,
    "cluster": cluster.rows,
    "analysis": analysis.rows,
    "commands": commands.rows,
}
