"""Rules that turn a goal into another one, which is enough to prove."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from derivations.kernel.scalars import Rejected
from derivations.syntax import tree as t
from derivations.syntax.analysis import sides
from derivations.syntax.claims import Declaration, Goal
from derivations.syntax.sizes import ONE, SCALAR, Shape

FALSE = t.Compare(t.Number(Fraction(1), shape=SCALAR), "=", t.Zero(shape=SCALAR))

# These may fail to exist without being undefined, or may follow a variable through a declared law.
UNSTEADY = (t.Limit, t.Optimum, t.Moment, t.Derivative)


def namable(goal: Goal) -> set[t.Node]:
    """The parts that have one fixed value wherever the goal applies, and are no exponent or position."""
    nodes = list(t.walk(goal.relation, *goal.granted, *goal.context.assumptions))
    varying: set[t.Node] = {each.symbol for each in goal.context.declarations if each.law}
    exponents = set(t.walk(*(each.exponent for each in nodes if isinstance(each, t.Power))))
    for each in nodes:
        if isinstance(each, t.At):
            varying.update(each.variables)
        elif isinstance(each, t.Limit | t.Optimum | t.Derivative | t.Summation | t.ForAll):
            varying.add(each.variable)
    sizes = any(isinstance(each, t.Dimension) for each in varying)
    for each in nodes:
        moves = sizes and isinstance(each, t.Dimension)
        if moves or isinstance(each, UNSTEADY) or not varying.isdisjoint(each.children):
            varying.add(each)
    return {each for each in t.walk(*goal.granted) if each.children} - varying - exponents


def generalised(goal: Goal, parts: tuple[t.Expr, ...]) -> Goal:
    """The goal with a new name for each part."""
    if not namable(goal).issuperset(parts):
        raise Rejected("expected parts that are defined, not random, and free of bound names")
    # No declared name starts with a bracket, so these are new, as long as no number is skipped.
    start, distinct = len(goal.context.declarations), dict.fromkeys(parts)
    names: Mapping[t.Node, t.Symbol] = {
        part: t.Symbol(f"({number})", shape=part.shape) for number, part in enumerate(distinct, start)
    }
    done: dict[t.Node, Any] = dict(names)

    def renamed(current: Any) -> Any:
        if current not in done:
            done[current] = current.map(renamed)
        return done[current]

    context = replace(
        goal.context,
        declarations=(*goal.context.declarations, *map(Declaration, names.values())),
        assumptions=tuple(map(renamed, goal.context.assumptions)),
    )
    return Goal(context, renamed(goal.relation), tuple(map(renamed, goal.granted)))


def contrary(goal: Goal) -> Goal:
    """Suppose the opposite, and reach `1 = 0`. A matrix that lacks full rank annihilates some vector."""
    context, relation = goal.context, goal.relation
    parts = sides(relation)
    if not set(parts) <= set(goal.granted) or any(isinstance(each, UNSTEADY) for each in t.walk(relation)):
        raise Rejected("expected sides that exist")
    if not relation.free.isdisjoint(context.laws):
        raise Rejected("what does not hold almost surely may yet hold often")
    match relation:
        case t.Compare(left, "!=", right):
            context = context.assuming(t.Compare(left, "=", right))
        case t.Compare(t.Call("det", (operand,)), "=", t.Zero()):
            context = context.assuming(t.Has(operand, "invertible"))
        case t.Has(operand, "nonzero"):
            context = context.assuming(t.Compare(operand, "=", t.Zero(shape=operand.shape)))
        case t.Has(operand, "invertible" | "full column rank"):
            vector = t.Symbol(f"({len(context.declarations)})", shape=Shape(operand.shape.cols, ONE))
            image = t.Product((operand, vector), shape=Shape(operand.shape.rows, ONE))
            context = replace(
                context, declarations=(*context.declarations, Declaration(vector, ("nonzero",)))
            )
            context = context.assuming(t.Compare(image, "=", t.Zero(shape=image.shape)))
        case _:
            raise Rejected("expected a claim whose opposite is of use")
    return Goal(context, FALSE, goal.granted)


REDUCTIONS: dict[str, Callable[..., Goal]] = {"generalise": generalised, "contradict": contrary}
