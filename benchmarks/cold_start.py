"""Time the three main theorems from a cold start, beside `import sympy`.

Each run is a new process. The commands take turns, so that a busy machine slows them alike.
It needs Linux or macOS, for the memory of a child process.
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

from derivations import theorem

CHECK = ["-m", "blueproof", "check", "--require-proof"]
THEOREMS = ("1.4.16", "1.4.22", "1.4.36")
RUNS = 9
# An installed package has its bytecode, as SymPy does here.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
BYTES_OF_MAXRSS = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the peak


def measure(arguments: list[str]) -> Cost:
    start = perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.DEVNULL, env=ENVIRONMENT
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: python {' '.join(arguments)}")
    return Cost(perf_counter() - start, usage.ru_maxrss * BYTES_OF_MAXRSS / 1e6)


def main(statements: Path) -> None:
    statements.write_text("".join(f"section {name}\n{theorem(name)}\n" for name in THEOREMS))
    commands = {
        "import sympy": ["-c", "import sympy"],
        "the three statements": [*CHECK, str(statements)],
        "with the library's steps": [*CHECK, *(f"--only={name}" for name in THEOREMS)],
    }
    # The first round only fills the caches of bytecode and of the disk.
    rounds = [[measure(arguments) for arguments in commands.values()] for _ in range(RUNS + 1)][1:]
    for name, samples in zip(commands, zip(*rounds, strict=True), strict=True):
        print(name, *(median(column) for column in zip(*samples, strict=True)), sep="\t")


def medians() -> dict[str, Cost]:
    """By way of a small process, since a child's peak memory is never reported below its parent's."""
    rows = (
        line.split("\t")
        for line in subprocess.check_output([sys.executable, __file__], text=True).splitlines()
    )
    return {name: Cost(*map(float, figures)) for name, *figures in rows}


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder, "statements.proof"))
