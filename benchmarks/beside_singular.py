"""Ring identities in Singular's Letterplace, with the letters and relations that our own prover starts from.

Singular is handed expanded polynomials and the lowest degree bound that suffices. Only completion and
reduction are timed.
"""

from __future__ import annotations

import subprocess
from collections import defaultdict
from itertools import count
from typing import NamedTuple

from derivations.kernel import matrices as m
from derivations.kernel.facts import injective
from derivations.kernel.matrices import Poly
from derivations.kernel.problem import Problem
from derivations.kernel.scalars import Atom, Rejected
from derivations.syntax.claims import Goal

PROGRAM = "Singular"
SECONDS = 2.0  # for each degree bound
MORE_DEGREES = 6
SCRIPT = """LIB "freegb.lib";
system("--ticks-per-sec", 1000000);
ring letters = 0, ({letters}), Dp;
def words = freeAlgebra(letters, {degree}); setring words;
ideal relations = {relations}; poly goal = {goal}; poly rest; int start; int run;
for (run = 0; run < 3; run++) {{
  start = rtimer; rest = reduce(goal, twostd(relations)); start = rtimer - start;
  if (rest != 0) {{ print("open"); quit; }}
  print(start);
}}
quit;
"""


class Identity(NamedTuple):
    goal: Poly
    relations: list[Poly]


def ring_identity(goal: Goal) -> Identity | None:
    """The goal, if it equates polynomials in matrices, transposes and inverses, and is not 0 = 0."""
    problem = Problem(goal)
    try:
        wanted, given = problem.wanted[-1], [each.fact for each in problem.given]
    except Rejected:
        return None

    def is_letter(each: Atom) -> bool:
        if each.op == "transpose":
            return is_letter(m.reverse((each,))[0])
        if each.op == "pinv":
            [base] = each.args
            return (
                base.shape.is_square
                and is_ring(base)
                and (injective(base) in given or injective(base.T) in given)
            )
        return each.op in ("symbol", "symmetric")

    def is_ring(poly: Poly) -> bool:
        is_rational = all(factor.number is not None for factor in poly.terms.values())
        return bool(poly) and not poly.shape.is_scalar and is_rational and all(map(is_letter, poly.atoms))

    if wanted.kind != "zero" or not is_ring(wanted.subject):
        return None
    relations = [fact.subject for fact in given if fact.kind == "zero" and is_ring(fact.subject)]
    for each in m.inside(wanted.subject, *relations):
        if each.op == "pinv":
            base, inverse, one = each.args[0], Poly.of(each), m.identity(each.shape.rows)
            relations += [inverse * base - one, base * inverse - one]
    return Identity(wanted.subject, [*dict.fromkeys(it for each in relations for it in (each, each.T) if it)])


def seconds_to_solve(identity: Identity) -> float | None:
    """The best of three runs inside the engine, or None if the goal does not reduce to zero."""
    numbers = count()
    letters = defaultdict[Atom, str](lambda: f"x{next(numbers)}")

    def written(poly: Poly) -> str:
        terms = ([f"({factor.number})", *(letters[it] for it in word)] for word, factor in poly.terms.items())
        return " + ".join(map("*".join, terms))

    goal, relations = written(identity.goal), ", ".join(map(written, identity.relations)) or "0"
    lowest = max(2, *(len(word) for poly in (identity.goal, *identity.relations) for word in poly.terms))
    for degree in range(lowest, lowest + MORE_DEGREES + 1):
        script = SCRIPT.format(
            letters=", ".join(letters.values()), degree=degree, relations=relations, goal=goal
        )
        try:
            done = subprocess.run(
                [PROGRAM, "-q", "--no-rc"],
                input=script,
                capture_output=True,
                text=True,
                timeout=SECONDS,
                check=True,
            )
        except subprocess.TimeoutExpired:
            return None
        if "?" in done.stdout:
            raise RuntimeError(f"Singular refused this script:\n{script}{done.stdout}")
        if "open" not in (lines := done.stdout.splitlines()):
            return min(int(line) for line in lines if line.isdigit()) / 1e6
    return None
