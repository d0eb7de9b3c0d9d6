"""Hunt for wrong verdicts on random claims.

    .venv/bin/python benchmarks/hunt.py [--count 100000] [--seed 0] [--workers N]

The prover and kernel see every claim, with no numeric check in front of them. Exact evaluation, mostly on
degenerate values, must then refute nothing that they proved, and nothing that is true by construction.
Each fault is printed as a `.proof` text, and makes the exit status 1.
"""

from __future__ import annotations

import gc
import os
import sys
from argparse import ArgumentParser
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from random import Random
from time import monotonic, process_time
from typing import NamedTuple

from random_claims import goal_of, mutant, true_claim

from blueproof.checking import internal_error
from derivations.prover import prove
from derivations.prover.strategy import ROUNDS
from numeric import Examiner
from numeric.sampling import Budget

SECONDS = 2.0  # for each route, on one claim
TRUE_EVERY = 3  # the rest are mutants, since only they can have a false proof
# Failing to prove a false claim in every round takes most of the time, so few claims get them all.
QUICK_ROUNDS, THOROUGH_EVERY = 2, 10
SHORT = Budget(attempts=10, work=20_000, fewest=0, newton_failures=0)
LONGER = Budget(attempts=36, work=50_000, fewest=0, newton_failures=0)


class Trial(NamedTuple):
    claim: str
    kind: str
    outcome: str
    fault: str = ""
    seconds: float = 0.0


def trial(seed: int, number: int, seconds: float = SECONDS) -> Trial:
    chance, start = Random(f"{seed} {number}"), process_time()
    is_true = number % TRUE_EVERY == 0
    claim = true_claim(chance) if is_true else mutant(chance)
    outcome, fault = examined(claim, number, seconds, is_true=is_true)
    return Trial(claim, "true" if is_true else "mutant", outcome, fault, process_time() - start)


def examined(claim: str, seed: int, seconds: float, *, is_true: bool) -> tuple[str, str]:
    """What became of the claim, and the fault of ours that this shows, if any."""
    goal = goal_of(claim)
    assert goal
    is_thorough = seed % THOROUGH_EVERY == 0
    rounds = ROUNDS if is_thorough else ROUNDS[:QUICK_ROUNDS]
    try:
        is_proved = prove(goal, (), monotonic() + seconds, rounds) is not None
    except Exception as error:
        return "prover raised", internal_error(error)
    # A mutant with a proof is the only suspect, so the longer search is kept for it.
    examiner = Examiner(seed=seed, budget=LONGER if is_thorough or (is_proved and not is_true) else SHORT)
    try:
        found = (examiner.search if is_proved or is_true else examiner.screen)(goal, monotonic() + seconds)
    except Exception as error:
        return "numeric check raised", internal_error(error)
    if found.counterexample and (is_true or is_proved):
        outcome = "true claim refuted" if is_true else "false proof"
        return outcome, f"{found.counterexample.sizes} {found.counterexample.values}"
    return f"{'proved' if is_proved else 'no proof'}, {found.status}", ""


def main() -> int:
    parser = ArgumentParser(description="Hunt for wrong verdicts on random claims.")
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    options = parser.parse_args()
    outcomes, faults, seconds = Counter[tuple[str, str]](), 0, 0.0
    with ProcessPoolExecutor(options.workers, initializer=gc.set_threshold, initargs=(100_000,)) as pool:
        trials = pool.map(partial(trial, options.seed), range(options.count), chunksize=20)
        for number, each in enumerate(trials):
            outcomes[each.kind, each.outcome] += 1
            faults, seconds = faults + bool(each.fault), seconds + each.seconds
            if each.fault:
                print(f"section {number}: {each.outcome}\n# {each.fault}\n{each.claim}", flush=True)
    for (kind, outcome), count in sorted(outcomes.items()):
        print(f"# {kind:8}{outcome:24}{count:8}")
    print(f"# {faults} faults in {options.count} claims, at {1000 * seconds / options.count:.0f} cpu ms each")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
