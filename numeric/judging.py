"""One goal at one instance: judged for certain, or measured in mpmath."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from itertools import islice
from math import prod
from typing import NamedTuple

from flint import ctx

from derivations.syntax import tree as t
from derivations.syntax.analysis import constant, sides
from derivations.syntax.claims import Goal
from numeric.arithmetic import Certified, Floating
from numeric.calculus import DIGITS_PER_APPROACH
from numeric.evaluator import Evaluator, Instance
from numeric.moments import realisations
from numeric.outcomes import Nonexistent, NoValue, TooLarge, Truth, Undefined, Unsure, every
from numeric.relations import requirements
from numeric.requirements import residual, truth

MOST_OUTCOMES = 24
MOST_BITS = 60_000
GUARD_DIGITS = 10
# mpmath is left out beyond this many multiplications, where it would take minutes.
MOST_FLOAT_WORK = 30_000_000
_COUNTED = ("invertible", "full column rank", "full row rank", "nonzero")


class Judgement(NamedTuple):
    truth: Truth | None  # None where something granted is undefined, so that this is no instance
    reason: str = ""
    value: Evaluator | None = None  # in which it failed, or else was first defined


class Judge:
    def __init__(self, goal: Goal, arithmetic: Certified) -> None:
        self.goal = goal
        self.roots = (goal.relation, *goal.granted)
        self.nodes = list(t.walk(*self.roots))
        # A claim that mentions 10^-70 may be wrong in the 140th digit.
        numbers = (constant(each) for each in self.nodes if isinstance(each, t.Number | t.Power))
        bits = max((max(abs(x.numerator), x.denominator).bit_length() for x in numbers if x), default=0)
        self.arithmetic = Certified(
            min(arithmetic.bits + bits // 32 * 32 * 8, max(MOST_BITS, arithmetic.bits))
        )

    @cached_property
    def has_limit(self) -> bool:
        return any(isinstance(each, t.Limit) for each in self.nodes)

    @cached_property
    def has_residual(self) -> bool:
        """A rank or an inequation has no residual to report."""
        relation = self.goal.relation
        if isinstance(relation, t.Has):
            return relation.property not in _COUNTED
        return not (isinstance(relation, t.Compare) and relation.operator == "!=") and not any(
            isinstance(side := t.unfolded(each), t.Call) and side.function == "rank"
            for each in sides(relation)
        )

    def work(self, instance: Instance) -> int:
        """A rough count of multiplications, the same on every run."""
        shapes = [[size.value(instance.sizes) for size in each.shape] for each in self.nodes]
        work = sum(30 + rows * cols * min(rows, cols) for rows, cols in shapes)
        for each in self.nodes:
            if isinstance(each, t.Derivative | t.Optimum):
                work += (
                    sum(map(prod, shapes))
                    * prod(size.value(instance.sizes) for size in each.variable.shape)
                    * 2
                )
        widest = max(map(max, shapes))
        return work * (widest if instance.families else 1) * (4 if self.has_limit else 1)

    def judge(self, instance: Instance, *, plain: bool = False) -> Judgement:
        for arithmetic in (self.arithmetic, Certified(self.arithmetic.bits * 8)):
            with ctx.workprec(arithmetic.bits):
                try:
                    found = self._judged(instance.evaluator(arithmetic), plain)
                except Undefined:
                    return Judgement(None)
                except Unsure as doubt:
                    return Judgement(Truth.UNSURE, str(doubt))
            if found.truth is not Truth.UNSURE:
                break
        return found

    def _outcomes(self, value: Evaluator, plain: bool = False) -> Iterator[Evaluator]:
        """Those in which everything granted is defined."""
        exprs = (*self.goal.granted, *sides(self.goal.relation))
        for inner in islice(realisations(value, self.roots, plain=plain), MOST_OUTCOMES):
            doubt = None
            for expr in exprs:
                try:
                    with suppress(Nonexistent):
                        inner(expr)
                except Undefined:
                    break
                except Unsure as failure:
                    # An optimum that we cannot find can still be put on trial.
                    doubt = doubt if isinstance(t.unfolded(expr), t.Optimum) else failure
            else:
                if doubt:
                    raise doubt
                yield inner
                if not value.depends.random(self.goal.relation):
                    return

    def _judged(self, value: Evaluator, plain: bool) -> Judgement:
        found = Judgement(None)
        for inner in self._outcomes(value, plain):
            try:
                result = every(map(truth, requirements(inner, self.goal.relation)))
            except Nonexistent as failure:
                return Judgement(Truth.FALSE, str(failure), inner)
            if result is Truth.FALSE:
                return Judgement(result, "", inner)
            if found.truth is None or result < found.truth:
                found = Judgement(
                    result, "the sides are too close to tell apart" * (result is Truth.UNSURE), inner
                )
        return found

    def measure(self, instance: Instance, digits: int) -> Decimal | None:
        """The residual in mpmath, with more working digits until it passes; or None if it never does."""
        if self.work(instance) > MOST_FLOAT_WORK:
            return None
        start = (digits + GUARD_DIGITS) * DIGITS_PER_APPROACH if self.has_limit else digits
        for working in (start, start * 2 + 50, start * 4 + 400):
            arithmetic = Floating(working)
            context = arithmetic.context
            try:
                inner = next(self._outcomes(instance.evaluator(arithmetic)), None)
                if inner is None:
                    continue
                needs = requirements(inner, self.goal.relation)
                worst = max((residual(need, context) for need in needs), default=context.zero)
            except TooLarge:
                return None
            except NoValue:
                continue
            if not worst or context.mag(worst) < -100_000:
                return Decimal(0)
            if worst <= context.mpf(10) ** min(GUARD_DIGITS - digits, -digits // 2):
                return Decimal(context.nstr(worst, 2))
        return None
