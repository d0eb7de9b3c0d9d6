"""Time the three main theorems from a cold start, beside `import sympy`.

    .venv/bin/python benchmarks/cold_start.py [RUNS]

Each run is a new process. The commands take turns, so that a busy machine slows them alike.
It needs Linux or macOS, for the memory of a child process.
"""

import os
import platform
import subprocess
import sys
from statistics import median
from time import perf_counter

CHECK = ["-m", "blueproof", "check", "--require-proof"]
COMMANDS = {
    "import sympy": ["-c", "import sympy"],
    "1.4.16, 1.4.22 and 1.4.36": [*CHECK, "--only=1.4.16", "--only=1.4.22", "--only=1.4.36"],
    "the whole library": CHECK,
    "Python alone": ["-c", "pass"],
}
BYTES_OF_MAXRSS = 1 if sys.platform == "darwin" else 1024


def measure(arguments: list[str]) -> tuple[float, float, float]:
    """Milliseconds on the clock and on the processor, and megabytes at the peak."""
    start = perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: python {' '.join(arguments)}")
    seconds, busy = perf_counter() - start, usage.ru_utime + usage.ru_stime
    return 1000 * seconds, 1000 * busy, usage.ru_maxrss * BYTES_OF_MAXRSS / 1e6


def main(runs: int) -> None:
    # The first round only fills the caches of bytecode and of the disk.
    rounds = [[measure(arguments) for arguments in COMMANDS.values()] for _ in range(runs + 1)][1:]
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"Python {platform.python_version()}, {machine}; medians of {runs} runs")
    print(f"{'':28}{'wall ms':>9}{'cpu ms':>9}{'peak MB':>9}")
    for name, samples in zip(COMMANDS, zip(*rounds, strict=True), strict=True):
        print(f"{name:28}" + "".join(f"{median(column):9.0f}" for column in zip(*samples, strict=True)))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 9)
