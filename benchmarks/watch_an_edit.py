"""Time `blueproof check --watch`, from a save to its report.

    .venv/bin/python benchmarks/watch_an_edit.py

The file is the library's topic of constrained least squares. Each save rewrites one line of 1.4.16.
"""

import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

from derivations import library

LINE = "= C'C - H - H + HX'XH"
EDITS = {
    "a true line": ["= C'C - 2H + HX'XH", "= HX'XH + C'C - 2H", "= C'C + HX'XH - 2H", "= HX'XH - 2H + C'C"],
    "a slip, diagnosed": ["= C'C - H + HX'XH", "= C'C - 3H + HX'XH", "= C'C - 2H - HX'XH"],
}


def main(path: Path) -> None:
    [text] = (text for each in library.files() if LINE in (text := each.read_text(encoding="utf-8")))
    path.write_text(text, encoding="utf-8")
    command = [sys.executable, "-m", "blueproof", "check", "--watch", str(path)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as watcher:
        assert watcher.stderr
        try:
            print(f"{text.count(chr(10))} lines, at first: {watcher.stderr.readline()}", end="")
            for name, lines in EDITS.items():
                seconds = []
                for line in lines:
                    sleep(0.3)
                    start = perf_counter()
                    path.write_text(text.replace(LINE, line), encoding="utf-8")
                    watcher.stderr.readline()
                    seconds.append(perf_counter() - start)
                print(f"{name}: median {median(seconds):.2f} s, at most {max(seconds):.2f} s")
        finally:
            watcher.terminate()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder, "notes.proof"))
