"""Time the three main theorems from a cold start, beside `import sympy`.

    .venv/bin/python benchmarks/cold_start.py [RUNS]

Each run is a new process. The commands take turns, so that a busy machine slows them alike.
It needs Linux or macOS, for the memory of a child process.
"""

import os
import platform
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from derivations import theorem

CHECK = ["-m", "blueproof", "check", "--require-proof"]
THEOREMS = ("1.4.16", "1.4.22", "1.4.36")
# An installed package has its bytecode, as SymPy does here.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
BYTES_OF_MAXRSS = 1 if sys.platform == "darwin" else 1024


def measure(arguments: list[str]) -> tuple[float, float, float]:
    """Milliseconds on the clock and on the processor, and megabytes at the peak."""
    start = perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.DEVNULL, env=ENVIRONMENT
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: python {' '.join(arguments)}")
    seconds, busy = perf_counter() - start, usage.ru_utime + usage.ru_stime
    return 1000 * seconds, 1000 * busy, usage.ru_maxrss * BYTES_OF_MAXRSS / 1e6


def main(runs: int, statements: Path) -> None:
    statements.write_text("".join(f"section {name}\n{theorem(name)}\n" for name in THEOREMS))
    commands = {
        "import sympy": ["-c", "import sympy"],
        "the three statements": [*CHECK, str(statements)],
        "with the library's steps": [*CHECK, *(f"--only={name}" for name in THEOREMS)],
    }
    # The first round only fills the caches of bytecode and of the disk.
    rounds = [[measure(arguments) for arguments in commands.values()] for _ in range(runs + 1)][1:]
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"Python {platform.python_version()}, {machine}; medians of {runs} runs")
    print(f"{'':28}{'wall ms':>9}{'cpu ms':>9}{'peak MB':>9}")
    for name, samples in zip(commands, zip(*rounds, strict=True), strict=True):
        print(f"{name:28}" + "".join(f"{median(column):9.0f}" for column in zip(*samples, strict=True)))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(int(sys.argv[1]) if sys.argv[1:] else 9, Path(folder, "statements.proof"))
