"""Times sb's benchmarks and commands in turn with their peers, and prints one Markdown table.

A ratio above 1 is in sb's favour. A range is (max - min) / median over the runs.
Exits with 1 if a target is missed or a run fails.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from . import table
from .process import Failed, run
from .row import Row
from .score import Match, Runs, lines_of, measure
from .sections import SECTIONS
from .setup import ROOT, Setup, Unavailable

MATCH_MARK = "match: "


def parse_options() -> argparse.Namespace:
    def path(text: str) -> Path:
        if not Path(text).exists():
            raise argparse.ArgumentTypeError(f"{text} does not exist")
        return Path(text).absolute()

    def count(text: str) -> int:
        if int(text) < 1:
            raise argparse.ArgumentTypeError("must be at least 1")
        return int(text)

    def pattern(text: str) -> re.Pattern[str]:
        try:
            return re.compile(text)
        except re.error as error:
            raise argparse.ArgumentTypeError(str(error)) from error

    parser = argparse.ArgumentParser(
        prog="python3 -m scripts.scoreboard", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; by default all")
    add("--only", type=pattern, default="", metavar="PATTERN", help="keep the rows whose line in --list holds this")
    add("--list", action="store_true", help="print the rows, and run nothing")
    add("--build", type=Path, default=ROOT / "build", metavar="DIR", help="the build tree")
    add("--sb", type=path, metavar="FILE", help="by default that of the build tree")
    add("--peers", type=path, action="append", default=[], metavar="DIR", help="holds peers' programs; may be repeated")
    add("--superbench", type=path, metavar="DIR", help="SuperBench's source tree")
    add("--python", type=path, default=sys.executable, metavar="FILE", help="a Python that has what SuperBench imports")
    add("--scratch", type=path, metavar="DIR", help="on the disk to test; by default the temporary folder")
    add("--runs", type=count, default=5, metavar="N", help="of sb for each row; 5 by default")
    add("--peer-runs", type=count, metavar="N", help="of each peer; by default as many")
    add("--log", type=Path, metavar="FILE", help="append each row's samples and outputs to this file")
    add("--inside", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)}; there are {', '.join(SECTIONS)}")
    options.sb = options.sb or options.build.absolute() / "bin/sb"
    if not options.sb.is_file():
        parser.error(f"{options.sb} is not there; run make, or give --sb")
    return options


def describe(section: str, row: Row) -> str:
    return f"{section} {'large' if row.large else 'small'} {row.title}"


def play(row: Row, setup: Setup, options: argparse.Namespace) -> Match:
    """A row with a place of its own is measured by this program, started again there."""
    if row.place is None or options.inside:
        return measure(row, setup, options.runs, options.peer_runs or options.runs)
    try:
        finished = run([*row.place(setup), sys.executable, "-m", __package__, *sys.argv[1:], "--inside", row.title])
    except Unavailable as error:
        return Match(Runs(absence=str(error)))
    except Failed as error:
        return Match(Runs(failure=str(error)))
    return Match.from_json(finished.out.rpartition(MATCH_MARK)[2].partition("\n")[0])


def main() -> int:
    options = parse_options()
    with tempfile.TemporaryDirectory(dir=None if options.inside else options.scratch) as scratch:
        setup = Setup(
            options.sb, options.build.absolute(), Path(scratch), options.peers, options.superbench, options.python
        )
        chosen = [
            (section, row)
            for section in options.sections or SECTIONS
            for row in SECTIONS[section](setup)
            if options.only.search(describe(section, row))
        ]
        if not chosen:
            sys.exit(f"no row holds '{options.only.pattern}'; --list prints them")
        if options.list:
            print(*(describe(section, row) for section, row in chosen), sep="\n")
            return 0
        if options.inside:
            row = next(row for _, row in chosen if row.title == options.inside)
            print(MATCH_MARK + play(row, setup, options).to_json())
            return 0

        print(table.head())
        complained = False
        for index, (section, row) in enumerate(chosen):
            if index == 0 or section != chosen[index - 1][0]:
                print(table.heading(section))
            match = play(row, setup, options)
            if options.log:
                with options.log.open("a") as log:
                    print(row.title, match.to_json(), sep="\t", file=log)
            lines = lines_of(row, match)
            print(table.row_text(row, lines), flush=True)
            complained |= any(line.complaints for line in lines)
        return int(complained)


sys.exit(main())
