"""Numbers to go with a proof: one small instance, and the error on the way to a limit."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import islice
from math import log10
from random import Random

from flint import ctx

from blueproof.explaining.records import Approach, Example, Setting
from blueproof.results import Rows
from derivations.syntax import tree as t
from derivations.syntax.analysis import sides
from derivations.syntax.claims import Declaration, Goal
from derivations.syntax.sizes import SCALAR
from numeric import Examiner, draws
from numeric.building import Recipe
from numeric.evaluator import Evaluator, Instance
from numeric.moments import realisations
from numeric.outcomes import NoValue, OutOfTime, TooLarge, until
from numeric.showing import written

ATTEMPTS, CANDIDATES = 24, 8
DECADES = 6
Show = Callable[[t.Expr], Rows]


def illustrated(
    goal: Goal, setting: Setting, examiner: Examiner, deadline: float
) -> tuple[Example | None, Approach | None]:
    """Both are at one instance, so that the plot can be checked against the numbers."""
    found: list[tuple[Example, Show]] = []
    with (
        suppress(OutOfTime, TooLarge, RecursionError),
        until(deadline),
        ctx.workprec(examiner.arithmetic.bits),
    ):
        found += islice(_examples(goal, setting, examiner), CANDIDATES)
        if found:
            example, show = min(found, key=lambda pair: _awkwardness(pair[0]))
            return example, _approach(goal, show)
    return None, None


def _instances(goal: Goal, examiner: Examiner) -> Iterator[Instance]:
    """Small entries first. The sampler's own instances serve where the assumptions are hard to meet."""
    sampler = examiner.sampler(goal.context)
    for attempt in range(ATTEMPTS):
        chance = Random(f"{examiner.seed} example {attempt}")
        sizes = sampler.dimensions.draw(chance, 1 + attempt % 2, 3, apart=attempt % 4 < 2)
        if sizes is not None:
            families = sampler.builder.families(chance)
            yield from filter(None, [sampler.builder.build(chance, sizes, families, Recipe([draws.small]))])
    yield from (each for each in islice(sampler.instances(), ATTEMPTS) if isinstance(each, Instance))


def _examples(goal: Goal, setting: Setting, examiner: Examiner) -> Iterator[tuple[Example, Show]]:
    declared = [each for each in setting.names if isinstance(each, Declaration)]
    for instance in _instances(goal, examiner):
        with suppress(NoValue):
            value = instance.evaluator(examiner.arithmetic)
            # The sides of a law vary with the outcome, which is not what the law is about.
            happened = value.depends.random(*sides(goal.relation))
            value = next(realisations(value, sides(goal.relation), plain=True))

            show = partial(_shown, value)
            for each in goal.granted:
                show(each)
            needed = value.depends(goal.relation).union(*map(value.depends, setting.assumptions), happened)
            symbols = [it.symbol for it in declared if it.symbol.name in (happened if it.law else needed)]
            sizes = {name for each in symbols for size in each.shape for name in size.names} | needed
            example = Example(
                {name: size for name, size in instance.sizes.items() if name in sizes},
                tuple((each, show(each)) for each in symbols),
                tuple((side, show(side)) for side in sides(goal.relation)),
            )
            yield example, show


def _shown(value: Evaluator, expr: t.Expr) -> Rows:
    return written(value(expr))


def _awkwardness(example: Example) -> float:
    """Short numbers are easy to follow, but zeros and 1 x 1 matrices would show nothing."""
    matrices = [rows for _, rows in (*example.values, *example.sides)]
    characters = sum(len(entry) for rows in matrices for row in rows for entry in row)
    vanishing = sum(all(entry == "0" for row in rows for entry in row) for rows in matrices)
    return characters * pow(4.0, vanishing) * pow(3.0, sum(size == 1 for size in example.sizes.values()))


def _approach(goal: Goal, show: Show) -> Approach | None:
    limit = next((it for side in sides(goal.relation) if isinstance(it := t.unfolded(side), t.Limit)), None)
    if limit is None:
        return None
    points = []
    for half_decades in range(2 * DECADES + 1):
        far = Fraction(round(10 ** (half_decades / 2)))
        distance = far if limit.target is None else 1 / far
        place: t.Expr = t.Number(distance, shape=SCALAR)
        place = place if limit.target is None else t.Sum((limit.target, place), shape=SCALAR)
        near = t.At(limit.body, (t.Symbol(str(limit.variable), shape=SCALAR),), (place,), shape=limit.shape)
        with suppress(NoValue, OverflowError):
            error = show(t.Sum((near, t.Negate(limit, shape=limit.shape)), shape=limit.shape))
            if largest := max(abs(float(Fraction(entry))) for row in error for entry in row):
                points.append((float(distance), largest))
    if len(points) < 3:
        return None
    (x0, y0), (x1, y1) = points[-2:]
    return Approach(limit.variable, limit.target, tuple(points), log10(y1 / y0) / log10(x1 / x0))
