"""SymPy's best effort on a claim: its own matrix expressions, with all the assumptions that it can take."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sympy
from sympy import Q

from blueproof.alarm import GRACE, Overdue, alarm
from derivations.syntax import tree as t
from derivations.syntax.claims import Claim, Goal
from derivations.syntax.sympy_classes import Operation
from derivations.syntax.to_sympy import to_sympy

SECONDS = 3.0  # for each claim
PREDICATES = {
    "symmetric": Q.symmetric,
    "invertible": Q.invertible,
    "orthogonal": Q.orthogonal,
    "diagonal": Q.diagonal,
    "upper triangular": Q.upper_triangular,
    "lower triangular": Q.lower_triangular,
    "full column rank": Q.fullrank,
    "full row rank": Q.fullrank,
    "positive definite": Q.positive_definite,
}
SYMMETRIC = ("symmetric", "diagonal", "positive definite", "positive semidefinite")


def accepts(claim: Claim) -> bool:
    """To SymPy's advantage, it stops at the first step that it cannot show, and is not asked for the ends."""
    with suppress(Overdue), alarm(SECONDS - GRACE):  # which rings `GRACE` late
        return bool(claim.steps) and all(isinstance(it.goal, Goal) and _shows(it.goal) for it in claim.steps)
    return False


def _shows(goal: Goal) -> bool:
    # SymPy raises on much that it cannot do, and that is no proof.
    with suppress(Exception):
        facts, rules = _assumptions(goal)
        if equation := _equation(goal.relation, goal):
            return any(map(_is_zero, _forms(equation[0] - equation[1], facts, rules)))
        match goal.relation:
            case t.Has(operand, name) if name in PREDICATES:
                return sympy.ask(PREDICATES[name](to_sympy(operand, goal.context).doit()), facts) is True
            case t.Compare(left) if left.shape.is_scalar:
                forms = _forms(to_sympy(goal.relation, goal.context), facts, rules)
                return any(each is sympy.true for each in forms)
    return False


def _equation(relation: t.Relation, goal: Goal) -> tuple[Any, Any] | None:
    match relation:
        case t.Compare(_, "=", _):
            return to_sympy(relation, goal.context).args
        case t.Has(operand, "symmetric" | "skew-symmetric" | "idempotent" as name):
            a = to_sympy(operand, goal.context)
            flipped = a.T if a.is_Matrix else a
            return {"symmetric": (flipped, a), "skew-symmetric": (flipped, -a), "idempotent": (a * a, a)}[
                name
            ]
    return None


def _assumptions(goal: Goal) -> tuple[Any, list[tuple[Any, Any]]]:
    """Properties become predicates. SymPy cannot assume an equation, so it and its transpose rewrite."""
    facts, rules = [], []
    for each in goal.context.hypotheses:
        with suppress(Exception):
            if isinstance(each, t.Has) and not each.operand.shape.is_scalar:
                operand = to_sympy(each.operand, goal.context).doit()
                facts += [PREDICATES[each.property](operand)] if each.property in PREDICATES else []
                rules += [(operand.T, operand)] if each.property in SYMMETRIC else []
            if equation := _equation(each, goal):
                left, right = (side.doit() for side in equation)
                rules += [(left, right), *([(left.T, right.T)] if left.is_Matrix and right != left.T else [])]
    return sympy.And(*facts), rules


def _forms(expr: Any, facts: Any, rules: list[tuple[Any, Any]]) -> Iterator[Any]:
    """Cheapest first, so that an easy step costs SymPy no more than it must."""
    moves = (
        lambda it: it.replace(_is_gradient, lambda grad: grad.args[2].doit().diff(grad.args[3])).doit(),
        lambda it: sympy.block_collapse(it) if it.has(sympy.BlockMatrix) else it,
        lambda it: it.subs(rules).doit(),
        lambda it: it.expand().doit().expand().doit(),
        lambda it: it.subs(rules).doit().expand().doit(),
        lambda it: sympy.refine(it, facts).doit(),
        sympy.simplify,
    )
    for move in moves:
        with suppress(Exception):
            expr = move(expr)
        yield expr


def _is_gradient(expr: Any) -> bool:
    return isinstance(expr, Operation) and str(expr.args[0]) == "grad"


def _is_zero(expr: Any) -> bool:
    if isinstance(expr, sympy.BlockMatrix):
        return all(_is_zero(each.expand().doit()) for each in expr.blocks)
    return expr == 0 or isinstance(expr, sympy.ZeroMatrix)
