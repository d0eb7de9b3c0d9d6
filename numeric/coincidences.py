"""The coincidences that a goal invites, as further assumptions for the sampler to solve.

Random values never make `A - 137 I` singular, or meet a strict inequality with equality.
"""

from __future__ import annotations

from collections.abc import Iterator

from derivations.syntax import tree as t
from derivations.syntax.claims import Goal
from derivations.syntax.sizes import SCALAR, Shape

MOST_COINCIDENCES = 6
_OPPOSITE: dict[str, t.Operator] = {"!=": "=", ">": "=", "<": "=", ">=": "<", "<=": ">"}
_NEEDING_RANK = ("invertible", "full column rank", "full row rank", "positive definite")


def coincidences(goal: Goal) -> list[t.Relation]:
    found = (each for each in _invited(goal) if not each.free & goal.context.laws.keys())
    return list(dict.fromkeys(found))[:MOST_COINCIDENCES]


def _invited(goal: Goal) -> Iterator[t.Relation]:
    match goal.relation:
        case t.Compare(left, operator, right) if operator != "=":
            if left.shape.is_scalar or operator == "!=":
                yield t.Compare(left, _OPPOSITE[operator], right)
                if len(operator) == 1:
                    yield t.Compare(right, operator, left)
            else:
                gap = t.Sum((left, t.Negate(right, shape=right.shape)), shape=left.shape)
                yield _singular(gap) if len(operator) == 1 else t.Compare(left, _OPPOSITE[operator], right)
        case t.Has(operand, name) if name in _NEEDING_RANK:
            yield _singular(operand)
        case t.Has(operand, "nonzero" | "positive"):
            yield _vanishing(operand)
        case t.Has(operand, "nonnegative" | "positive semidefinite"):
            yield t.Compare(operand, "<", t.Zero(shape=operand.shape))
    # A rank jumps where its matrix turns singular, and an assumption says nothing where a factor is 0.
    for node in t.walk(goal.relation):
        if isinstance(node, t.Call) and node.function in ("rank", "pinv") and node.free:
            yield _singular(node.arguments[0])
    for node in t.walk(*goal.context.assumptions):
        for factor in node.factors if isinstance(node, t.Product) else ():
            if factor.shape.is_square and isinstance(t.unfolded(factor), t.Sum | t.Product):
                yield _singular(factor)


def _vanishing(expr: t.Expr) -> t.Relation:
    return t.Compare(expr, "=", t.Zero(shape=expr.shape))


def _singular(a: t.Expr) -> t.Relation:
    if not a.shape.is_square:
        a = t.Product((t.Transpose(a, shape=a.shape.transposed), a), shape=Shape(a.shape.cols, a.shape.cols))
    return _vanishing(a if a.shape.is_scalar else t.Call("det", (a,), shape=SCALAR))
