"""Usage: press_tab.py SHELL LINE

Types LINE and TAB into an interactive shell that has sb's completion, and prints what the line has become.
"""

import os
import pty
import re
import select
import sys
from pathlib import Path

SHELLS = {
    "bash": ("--norc", 'PS1="PROMPT>"; source "$SCRIPTS/sb.bash"'),
    "zsh": ("-f", 'PS1="PROMPT>"; cp "$SCRIPTS/sb.zsh" _sb; fpath+=$PWD; autoload compinit; compinit -u; bindkey -e'),
    "fish": ("--no-config", 'function fish_prompt; echo "PROMPT>"; end; source "$SCRIPTS/sb.fish"'),
}
TO_START = "\x01"
TO_END = "\x05"


def enter(terminal: int, keys: str) -> None:
    """Types a line, and waits for the prompt after it."""
    # The quotes keep the terminal's own echo from passing for the answer.
    os.write(terminal, f"{keys}; echo fini''shed\n".encode())
    seen = b""
    while not re.search(rb"finished.*PROMPT>", seen, re.DOTALL):
        if not select.select([terminal], [], [], 20)[0]:
            sys.exit(f"the shell fell silent after {seen!r}")
        seen += os.read(terminal, 4096)


def main(shell: str, line: str) -> None:
    option, setup = SHELLS[shell]
    os.environ["SCRIPTS"] = str(Path(__file__).parents[2] / "src/cli/completion")
    child, terminal = pty.fork()
    if child == 0:
        os.execvp(shell, [shell, option, "-i"])
    enter(terminal, setup)
    enter(terminal, f"{line}\t{TO_START}echo {TO_END} >line")
    print(Path("line").read_text(), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
