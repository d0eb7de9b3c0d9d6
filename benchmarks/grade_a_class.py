"""Time `blueproof grade` on a class of ten-step derivations of 1.4.16, from a cold start.

    .venv/bin/python benchmarks/grade_a_class.py [SUBMISSIONS] [JOBS]

Each student orders the terms of each line in their own way, so few steps are shared. A third write LaTeX. One
in five makes a slip, which is diagnosed, and one in ten stops early. It needs Linux or macOS.
"""

import csv
import os
import resource
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter

PROBLEM = """let X : T x K, full column rank
let Q : K x q, full column rank
let R : K x (K - q), full column rank
let C : T x K
let G : K x q
assume R'Q = 0
assume C'X = I + GQ'
define H = R(R'X'XR)^-1 R'
claim gap: (C' - HX')(C' - HX')' = C'C - H
"""
# The terms of each line.
LINES = [
    ["(C' - HX')(C' - HX')'"],
    ["(C' - HX')(C - XH')"],
    ["C'(C - XH)", "-HX'(C - XH)"],
    ["C'C", "-C'XH", "-HX'C", "HX'XH"],
    ["C'C", "-(I + GQ')H", "-HX'C", "HX'XH"],
    ["C'C", "-(I + GQ')H", "-H(I + QG')", "HX'XH"],
    ["C'C", "-H", "-GQ'H", "-H", "-HQG'", "HX'XH"],
    ["C'C", "-H", "-H", "-HQG'", "HX'XH"],
    ["C'C", "-H", "-H", "HX'XH"],
    ["C'C", "-H", "-H", "R(R'X'XR)^{-1} R'X'XR(R'X'XR)^{-1} R'"],
    ["C'C", "-H"],
]


def submission(number: int) -> tuple[list[str], str]:
    """Its lines, and the result that it deserves."""
    chance, lines, result = Random(number), [list(terms) for terms in LINES], "correct"
    if number % 5 == 0:
        terms, result = chance.choice(lines[2:-1]), "wrong"
        at = chance.choice([at for at, term in enumerate(terms) if "Q" not in term])
        is_transposed = "'" in terms[at] and chance.random() < 0.5
        terms[at] = terms[at].replace("'", "", 1) if is_transposed else f"-{terms[at]}".removeprefix("--")
    elif number % 10 == 1:
        lines, result = lines[: chance.randrange(6, 9)], "incomplete"
    return [" + ".join(chance.sample(terms, len(terms))).replace("+ -", "- ") for terms in lines], result


def main(count: int = 200, jobs: int = 2) -> None:
    Path("problem.proof").write_text(PROBLEM)
    expected, steps = {}, []
    for number in range(count):
        lines, result = submission(number)
        path = Path(f"{number}.proof" if number % 3 else f"{number}.tex")
        text = "claim gap:\n  " + "\n  = ".join(lines)
        latex = "\\begin{align}\n" + " \\\\\n&= ".join(lines).replace("'", r"^\top ") + "\n\\end{align}"
        path.write_text(text if number % 3 else latex)
        expected[str(path)] = result
        steps += pairwise(lines)
    command = ["grade", "problem.proof", *expected, "--csv=marks.csv", f"-j{jobs}"]
    start = perf_counter()
    subprocess.run([sys.executable, "-m", "blueproof", *command], stdout=subprocess.DEVNULL, check=True)
    seconds, usage = perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    with open("marks.csv", newline="") as file:
        found = {row["submission"]: row["result"] for row in csv.DictReader(file)}
    print(f"{count} files, {len(steps)} steps ({len(set(steps))} distinct): {dict(Counter(found.values()))}")
    print(f"{seconds:.1f} s on the clock with -j {jobs}, {usage.ru_utime + usage.ru_stime:.1f} s of CPU")
    if unexpected := {name: result for name, result in found.items() if result != expected[name]}:
        sys.exit(f"not graded as deserved: {unexpected}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        main(*map(int, sys.argv[1:]))
