"""Inputs that grow in one way each, and what it costs to check one, beyond starting up."""

from __future__ import annotations

import gc
import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from time import process_time

from cold_start import ENVIRONMENT, Cost

from blueproof import check

RUNS = 3
HEAD = "let A, B : n x n\nlet X : n x k, full column rank\n"


def steps(count: int) -> str:
    lines = (f"  = (A + {at} B)'X - {at} B'X(X'X)^-1 X'X\n" for at in range(2, count + 2))
    return f"{HEAD}claim: A'X\n{''.join(lines)}"


def claims(count: int) -> str:
    lines = (f"claim: (A + {at} B)'X(X'X)^-1 X'X = A'X + {at} B'X\n" for at in range(2, count + 2))
    return HEAD + "".join(lines)


def definitions(count: int) -> str:
    """Each rests on the one before."""
    lines = (f"define D{at + 1} = D{at}' + B\n" for at in range(2 * (count // 2)))
    return f"{HEAD}define D0 = A\n{''.join(lines)}claim: D{2 * (count // 2)} = A + {count // 2} (B + B')"


def terms(count: int) -> str:
    """The terms are distinct words of one length, so none is collected with another."""
    words = [" ".join("AB"[int(bit)] for bit in f"{at:010b}") for at in range(count)]
    return f"{HEAD}claim: ({' + '.join(words)}) X = {' + '.join(f'{it} X' for it in reversed(words))}"


# Each with its usual count.
KINDS: dict[str, tuple[Callable[[int], str], int]] = {
    "steps": (steps, 20),
    "claims": (claims, 40),
    "definitions": (definitions, 40),
    "terms": (terms, 20),
}


def seconds_to_prove(text: str) -> float:
    gc.collect()
    start = process_time()
    report = check(text, require_proof=True, timeout=600)
    seconds = process_time() - start
    if not report.ok:
        sys.exit(f"not proved: {[claim.message for claim in report.claims if claim.verdict != 'proved'][:1]}")
    return seconds


def _measured(what: str, kind: str, count: int) -> float:
    write, _ = KINDS[kind]
    seconds_to_prove(write(2))  # for the imports
    if what == "seconds":
        return seconds_to_prove(write(count))
    tracemalloc.start()
    seconds_to_prove(write(count))
    return tracemalloc.get_traced_memory()[1] / 1e6


def cost(kind: str, count: int) -> Cost:
    """Each run is a new process, so that it inherits neither the caches nor the heap of another."""

    def run(what: str) -> float:
        return float(
            subprocess.check_output([sys.executable, __file__, what, kind, str(count)], env=ENVIRONMENT)
        )

    return Cost(min(run("seconds") for _ in range(RUNS)), run("megabytes"))


if __name__ == "__main__":
    print(_measured(sys.argv[1], sys.argv[2], int(sys.argv[3])))
