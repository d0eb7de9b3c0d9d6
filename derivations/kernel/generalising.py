"""What holds for every value of a name holds with an expression in its place."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from derivations.kernel.scalars import Rejected
from derivations.syntax import tree as t
from derivations.syntax.claims import Declaration, Goal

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
    # No declared name starts with a bracket, so these are new.
    start = len(goal.context.declarations)
    names: Mapping[t.Node, t.Symbol] = {
        part: t.Symbol(f"({number})", shape=part.shape) for number, part in enumerate(parts, start)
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
