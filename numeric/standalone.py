"""The numeric side on its own: check a theorem, or draw arrays that satisfy some assumptions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, islice
from random import Random
from time import monotonic
from typing import TYPE_CHECKING, Protocol

from flint import arb, ctx

from derivations.syntax.claims import Goal
from derivations.syntax.reader import read
from derivations.syntax.source import InputError
from numeric import draws
from numeric import matrices as m
from numeric.building import Recipe
from numeric.distributions import Family
from numeric.evaluator import Instance
from numeric.examiner import Examiner
from numeric.findings import Finding
from numeric.matrices import Matrix
from numeric.sampling import Sampler

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import NDArray

_WORST_FIRST = ("fails", "no instance", "unknown", "holds")


class HasGoals(Protocol):
    @property
    def goals(self) -> Sequence[Goal]: ...


def check(
    theorem: HasGoals,
    digits: int = 50,
    *,
    seed: int = 0,
    sizes: Mapping[str, int] | None = None,
    search: bool = True,
    balls: bool = False,
    timeout: float | None = None,
) -> Finding:
    """Confirm every step in mpmath and, unless `search` is off, look widely for a counterexample.

    With `balls`, certified balls take the place of mpmath, which is much quicker at large sizes.
    `instances` is the fewest on which mpmath or exact arithmetic confirmed any one step.

    >>> [claim] = read("let A, B : n x n\\nclaim: (AB)' = B'A'").claims
    >>> found = check(claim, digits=100)
    >>> found.holds, found.instances, found.max_residual < 1e-90
    (True, 5, True)
    """
    steps = [*getattr(theorem, "steps", ()), *getattr(theorem, "ends", ())]
    for error in (getattr(theorem, "error", None), *(getattr(step, "goal", None) for step in steps)):
        if isinstance(error, InputError):
            raise error
    examiner = Examiner(digits, seed, sizes, balls=balls)
    deadline = None if timeout is None else monotonic() + timeout
    findings = []
    for goal in theorem.goals:
        found = examiner.confirm(goal, deadline)
        if search and found.status != "fails" and not (wide := examiner.search(goal, deadline)).holds:
            found = wide
        if found.counterexample:
            smallest = examiner.shrink(goal, found.counterexample, deadline)
            return Finding("fails", found.message, found.instances, None, found.method, smallest)
        findings.append(found)
    worst = min(findings, key=lambda each: _WORST_FIRST.index(each.status), default=None)
    if worst is None or not worst.holds:
        return worst or Finding("unknown", "there is nothing to check")
    residuals = [each.max_residual for each in findings if each.max_residual is not None]
    fewest = min(each.instances for each in findings)
    return Finding("holds", "", fewest, max(residuals, default=None), "mpmath" if residuals else worst.method)


def instances(
    declarations: str, count: int = 10, *, seed: int = 0, sizes: Mapping[str, int] | None = None
) -> Iterator[dict[str, NDArray[float64]]]:
    """Arrays for the declared names that satisfy the assumptions, to within rounding to floats.

    Every array has two dimensions. An index counts from 1, and a random name gets one draw from the
    normal law with its mean and variance, or from its few outcomes where the assumptions need those.

    >>> [values] = instances("let Q : 3 x 1, nonzero\\nlet R : 3 x 2\\nassume R'Q = 0", count=1)
    >>> bool(abs(values["R"].T @ values["Q"]).max() < 1e-12)
    True
    """
    script = read(declarations)
    if script.errors:
        raise script.errors[0]
    context, pinned = script.scope.context, sizes or {}
    if unknown := [name for name in pinned if name not in (*context.size_names, *dict(context.aliases))]:
        raise ValueError(f"there is no size named `{unknown[0]}`")
    examiner = Examiner(seed=seed, sizes=pinned)
    return islice(_arrays(examiner.sampler(context)), count)


def _arrays(sampler: Sampler) -> Iterator[dict[str, NDArray[float64]]]:
    import numpy

    def array(a: Matrix) -> NDArray[float64]:
        return numpy.array(m.mapped(lambda x: float(arb(x)), a))

    builder, chance = sampler.builder, Random(f"{sampler.seed} arrays")
    fallback = cycle(sampler.instances())
    while True:
        with ctx.workprec(builder.arithmetic.bits):
            instance = _generic(sampler, chance) or next(fallback, None)
            if not isinstance(instance, Instance):
                raise ValueError(str(instance or "no values were found that satisfy the assumptions"))
            values, value = dict(instance.values), instance.evaluator(builder.arithmetic)
            for name, law in builder.context.laws.items():
                values[name] = instance.families[name].draw(chance, value(law.mean), value(law.variance))
        yield {name: array(a) for name, a in values.items()}


def _generic(sampler: Sampler, chance: Random) -> Instance | None:
    """People test code in floats, where a degenerate instance would only raise false alarms."""
    builder = sampler.builder
    for _ in range(10):
        sizes = sampler.dimensions.draw(chance, 2, 7, apart=True)
        families = builder.families(chance)
        families = families if builder.constrains_laws else dict.fromkeys(families, Family("normal"))
        if sizes is not None and (found := builder.build(chance, sizes, families, Recipe([draws.generic]))):
            return found
    return None
