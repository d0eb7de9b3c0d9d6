"""Leave out the names that cannot bear on a goal, or each claim of a long file would draw all of them."""

from __future__ import annotations

from dataclasses import replace

from derivations.syntax import tree as t
from derivations.syntax.claims import Declaration, Goal

# With fewer, it is cheaper for the claims of a section to share the instances of their whole context.
FEWEST_IDLE = 16


def without_idle_names(goal: Goal) -> Goal:
    """Any instance of the result extends to one of the goal, at which the relation has the same truth."""
    context = goal.context
    if len(context.declarations) < FEWEST_IDLE:
        return goal
    moments = (moment for law in context.laws.values() for moment in (law.mean, law.variance))
    nodes = t.walk(goal.relation, *goal.granted, *context.assumptions, *moments)
    used = {each.name for each in nodes if isinstance(each, t.Symbol | t.Index)}
    kept = tuple(
        each for each in context.declarations if each.symbol.name in used or not _always_exists(each)
    )
    if len(context.declarations) - len(kept) < FEWEST_IDLE:
        return goal
    return replace(goal, context=replace(context, declarations=kept))


def _always_exists(declared: Declaration) -> bool:
    """Two properties may contradict each other, and a full rank bounds the sizes."""
    properties = declared.properties
    return not declared.law and len(properties) <= 1 and not any(it.startswith("full") for it in properties)
