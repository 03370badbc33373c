"""The scoreboard as Markdown."""

import statistics
from collections.abc import Sequence

from .row import Row
from .score import Line

COLUMNS = ["Benchmark or command", "Input", "Peer", "Figure", "`sb` (range)", "Peer (range)", "Ratio", "Note"]


def table_line(cells: Sequence[str]) -> str:
    padded = [*cells, *[""] * (len(COLUMNS) - len(cells))]
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in (cell.replace("|", r"\|") for cell in padded))


def head() -> str:
    return table_line(COLUMNS) + "\n" + "|---" * len(COLUMNS) + "|"


def heading(section: str) -> str:
    return table_line([f"**{section}**"])


def rounded(number: float, digits: int) -> str:
    """To significant digits, and never with an exponent."""
    return f"{number:,.0f}" if abs(number) >= 10 ** (digits - 1) else f"{number:.{digits}g}"


def median_and_range(values: Sequence[float]) -> str:
    if not values:
        return ""
    median = statistics.median(values)
    if len(values) == 1 or median == 0:
        return rounded(median, 4)
    return f"{rounded(median, 4)} ({rounded(100 * (max(values) - min(values)) / abs(median), 2)}%)"


def row_text(row: Row, lines: Sequence[Line]) -> str:
    names = [", ".join(f"`{subject}`" for subject in row.subjects), row.input, row.peer.name if row.peer else "none"]
    return "\n".join(
        table_line(
            [
                *(names if line is lines[0] else [""] * len(names)),
                line.figure,
                median_and_range(line.ours),
                median_and_range(line.theirs),
                "" if line.ratio is None else f"{line.ratio:.2f}" if line.ratio < 10 else rounded(line.ratio, 3),
                "; ".join([*line.remarks, *(f"**{complaint}**" for complaint in line.complaints)]),
            ]
        )
        for line in lines
    )
