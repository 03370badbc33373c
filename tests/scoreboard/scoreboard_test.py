import os
import re
import sys
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

from scripts.scoreboard.contenders import SbRun, benchmarks, check, peer_program
from scripts.scoreboard.process import run
from scripts.scoreboard.row import Contender, Figure, Peer, Row, Sample, Target, printed, value
from scripts.scoreboard.score import Match, lines_of, measure
from scripts.scoreboard.sections import SECTIONS
from scripts.scoreboard.setup import ROOT, Setup
from scripts.scoreboard.table import row_text

BUILD = Path(os.environ.get("SB_BUILD", ROOT / "build"))
SB = BUILD / "bin/sb"


def commands_under(*words: str) -> Iterator[str]:
    subcommands = run([SB, *words, "--help"]).out.partition("Subcommands:\n")[2].partition("\n\n")[0]
    if not subcommands:
        yield " ".join(["sb", *words])
    for name in re.findall(r"^  (\S+)", subcommands, re.MULTILINE):
        yield from commands_under(*words, name)


class ScoreboardTest(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.setup = Setup(SB, BUILD, self.scratch, [self.scratch])
        self.rows = [row for section in SECTIONS.values() for row in section(self.setup)]

    def text_of(self, row: Row, runs: int = 1) -> str:
        return row_text(row, lines_of(row, Match.from_json(measure(row, self.setup, runs, runs).to_json())))

    def write_peer(self, script: str) -> None:
        peer = self.scratch / "peer"
        peer.write_text(f"#!/bin/sh\n{script}\n")
        peer.chmod(0o755)

    def test_every_benchmark_and_command_has_a_row(self) -> None:
        listed = [line.split()[0] for line in run([SB, "benchmark", "list"]).out.splitlines()[1:]]
        subjects = {subject for row in self.rows for subject in row.subjects}
        self.assertEqual(subjects, {*listed, *commands_under(), "sb --help"})

    def test_no_two_rows_have_one_title(self) -> None:
        self.assertEqual(len({row.title for row in self.rows}), len(self.rows))

    def test_sb_takes_the_config_of_every_row(self) -> None:
        for row in self.rows:
            if isinstance(row.ours, SbRun):
                with self.subTest(row.title):
                    self.assertTrue(run([*row.ours.words(self.setup, self.scratch), "--dry-run"]).out)

    def test_the_sides_take_turns_and_give_medians_ranges_and_ratios(self) -> None:
        turns = []

        def side(name: str, *seconds: float) -> Contender:
            left = list(seconds)

            def take_turn(_: Setup) -> Sample:
                turns.append(name)
                return Sample(left[0], values={"rate": 100 / left.pop(0)})

            return take_turn

        rate = Figure("rate", value("rate"), value("rate"), target=Target(most=40, least_ratio=5))
        row = Row(["a"], "b|c", side("sb", 2, 1, 2.5), Peer("d", side("peer", 8, 8, 10)), [rate], Target(least_ratio=4))
        self.assertEqual(
            self.text_of(row, runs=3).splitlines(),
            [
                r"| `a` | b\|c | d | time, s | 2 (75%) | 8 (25%) | 4.00 | |",
                "| | | | rate | 50 (120%) | 12.5 (20%) | 4.00 | **misses at most 40**; **misses a ratio of 5** |",
            ],
        )
        self.assertEqual(turns, ["sb", "peer"] * 3)

    def test_a_peer_is_read_and_what_goes_wrong_with_it_is_said(self) -> None:
        rate = Figure("rate", value("/rate"), printed(r"rate (\S+)"))
        row = Row(
            ["command"], "", SbRun({"command": check("""echo '{"rate": 6}'""")}), peer_program("p", "peer 4"), [rate]
        )
        self.assertIn("`peer` is in no folder of `--peers`", self.text_of(row))
        self.write_peer("echo rate $1")
        self.assertIn("| rate | 6 | 4 | 1.50 | |", self.text_of(row))
        self.write_peer("true")
        self.assertIn("**the peer gave no figure in 1 of 1 runs**", self.text_of(row))
        self.write_peer("echo no licence >&2; exit 3")
        self.assertIn("exited with 3: no licence**", self.text_of(row))

    def test_missing_hardware_is_told_from_a_bad_row_and_from_a_fault(self) -> None:
        def text(ours: Contender) -> str:
            return self.text_of(Row(["a"], "", ours))

        self.assertIn("| cannot run here: ib-loopback", text(benchmarks({"ib-loopback": {"ib_index": "absent"}})))
        self.assertIn("**sb failed: ", text(benchmarks({"cpu-stream": {"array_size": "plenty"}})))
        self.assertIn("**not healthy in 1 of 1 runs: command", text(SbRun({"command": check("false")})))

    def test_the_command_prints_the_chosen_rows_and_fails_when_one_does(self) -> None:
        scoreboard = [
            sys.executable,
            "-B",
            "-m",
            "scripts.scoreboard",
            "--runs",
            "2",
            "--only",
            "sb version|baseline: 20",
        ]
        table = run([*scoreboard, "--sb", SB, "analysis", "commands"], folder=ROOT).out
        first_cells = [line.split(" | ")[0] for line in table.splitlines()[2:]]
        self.assertEqual(
            first_cells,
            [
                "| **analysis**",
                "| `sb result generate-baseline`",
                "| `sb baseline`",
                "| **commands**",
                "| `sb version`",
            ],
        )
        self.write_peer("echo no such option >&2; exit 2")
        failed = run([*scoreboard, "--sb", self.scratch / "peer", "commands"], folder=ROOT, good_codes=(1,))
        self.assertIn("**sb failed: ", failed.out)
