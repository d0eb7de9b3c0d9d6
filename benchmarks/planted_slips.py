"""Plant one slip at a time in the library's chains, and see how well each is diagnosed.

    python benchmarks/planted_slips.py [COUNT] [--misses]

Times are CPU time. The original counts as suggested if a repair is the same expression up to the grouping
of products and the places of scalars and terms.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from itertools import count, islice
from math import prod
from statistics import mean, median
from time import process_time
from typing import NamedTuple

from blueproof import recording
from blueproof.diagnosis import sites as s
from blueproof.diagnosis.report import diagnosed
from blueproof.diagnosis.slips import Slip, plant
from blueproof.judging import Judge
from blueproof.options import Options
from blueproof.results import FAILING, ClaimResult
from derivations import library
from derivations.syntax import tree as t
from derivations.syntax.claims import Claim
from derivations.syntax.reader import read

TIMEOUT = 5  # a slip in a premise can leave a later step very hard to prove, which is not what is measured


class Outcome(NamedTuple):
    slip: Slip
    result: ClaimResult
    seconds: float

    @property
    def is_blamed(self) -> bool:
        steps = self.result.steps
        return next((at for at, step in enumerate(steps) if step.verdict in FAILING), None) == self.slip.step

    @property
    def is_restored(self) -> bool:
        edits = (each.text for each in self.result.suggestions if each.kind == "edit")
        return any(self.form(edit) == self.form(self.slip.original) for edit in edits)

    @property
    def is_small(self) -> bool:
        found = self.result.counterexample
        numbers = [x for rows in found.values.values() for row in rows for x in row]
        return max(found.sizes.values(), default=1) <= 3 and all(re.fullmatch("-?[0-3]", x) for x in numbers)

    def form(self, side: str) -> object:
        [claim] = read(
            f"claim: 0 = {' '.join(re.sub('#.*', '', side).split())}", scope=self.slip.claim.scope
        ).claims
        return _form(s.with_shapes(claim.steps[0].written.right))


def _form(node: t.Expr) -> object:
    match node:
        case t.Sum(terms):
            return sorted(map(_form, terms), key=repr)
        case t.Product() | t.Quotient() | t.Negate():
            parts = list(_factors(node, 1))
            number = prod(it.value**power for it, power in parts if isinstance(it, t.Number))
            named = [(it, power) for it, power in parts if not isinstance(it, t.Number)]
            scalars = sorted(((_form(it), power) for it, power in named if it.shape.is_scalar), key=repr)
            return number, scalars, [_form(it) for it, _ in named if not it.shape.is_scalar]
    inner = [_form(each) for each in s.operands(node)]
    return (type(node).__name__, getattr(node, "function", ""), inner) if inner else str(node)


def _factors(node: t.Expr, power: int) -> Iterator[tuple[t.Expr, int]]:
    if isinstance(node, t.Negate):
        yield s.number(-1), 1
    if not isinstance(node, t.Product | t.Quotient | t.Negate):
        yield node, power
        return
    for at, part in enumerate(s.operands(node)):
        yield from _factors(part, -power if at and isinstance(node, t.Quotient) else power)


def slips(claims: list[Claim]) -> Iterator[Slip]:
    """Distinct ones, going round the claims."""
    seen = set()
    for seed in count():
        for slip in filter(None, (plant(claim, seed) for claim in claims)):
            if slip.claim.span.text not in seen:
                seen.add(slip.claim.span.text)
                yield slip


def outcome(slip: Slip) -> Outcome:
    options = Options(timeout=TIMEOUT)
    judge = Judge(options)
    judgement = judge.claim(slip.claim)
    result, start = recording.judged_claim(slip.claim, judgement, options), process_time()
    if result.verdict in FAILING:
        result = diagnosed(result, slip.claim, judgement, judge)
    return Outcome(slip, result, process_time() - start)


def chains() -> list[Claim]:
    return [claim for script in library.scripts() for claim in script.claims if len(claim.steps) > 1]


def main(arguments: list[str]) -> None:
    wanted = next((int(each) for each in arguments if each.isdigit()), 500)
    outcomes = [outcome(slip) for slip in islice(slips(chains()), wanted)]
    for each in outcomes if "--misses" in arguments else ():
        if not (each.is_blamed and each.is_restored):
            print(f"{each.result.label}: {each.slip.kind}\n    {each.slip.original}\n    {each.slip.slipped}")
            print("".join(f"      {it.kind}: {it.text}\n" for it in each.result.suggestions), end="")
    shares = {
        "slipped line blamed": [each.is_blamed for each in outcomes],
        "some checked suggestion": [bool(each.result.suggestions) for each in outcomes],
        "original suggested": [each.is_restored for each in outcomes],
        "small counterexample": [each.is_small for each in outcomes if each.result.counterexample],
    }
    for name, hits in shares.items():
        print(f"{name:26}{sum(hits):4} of {len(hits):<4} {mean(hits):.1%}")
    times = [1000 * each.seconds for each in outcomes]
    print(
        f"{'diagnosis':26}mean {mean(times):.0f} ms, median {median(times):.0f} ms, worst {max(times):.0f} ms"
    )


if __name__ == "__main__":
    main(sys.argv[1:])
