"""An expression up to what no teacher would count as a step.

Definitions are written out, terms and scalars may come in any order, and `+ 0`, `I` and terms that cancel
vanish. Brackets are not multiplied out and inverses do not cancel, since that is the work to be shown.

>>> from derivations.syntax.reader import read
>>> script = read("let A, B : n x n\\nclaim: A + 2B = B I + (A')' + B + 0 = A + B + B A A^-1")
>>> [bool(gist(goal.relation).parts[0]) for goal in script.claims[0].goals[:2]]
[False, True]
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import NamedTuple

from derivations.syntax import tree as t
from derivations.syntax.analysis import constant, sides
from derivations.syntax.tokens import canonical

LONGEST_TEXT = 100_000  # a tower of definitions doubles it at each level
HIGHEST_POWER = 4  # that is read as a repeated factor
_ORDERS = {"positive semidefinite": ">=", "nonnegative": ">=", "positive definite": ">", "positive": ">"}


class Term(NamedTuple):
    scalars: tuple[str, ...] = ()
    matrices: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "".join(f"<{factor}>" for factor in (*self.scalars, *self.matrices))


Form = dict[Term, Fraction]  # a sum. It is shared through a cache, so it is never changed


class Gist(NamedTuple):
    """A relation. A comparison has one part, the difference of its sides, so terms may change sides."""

    kind: str
    parts: tuple[Form, ...]

    def says(self, other: Gist) -> bool:
        """Whether the two are one statement."""
        if self.kind != other.kind:
            return False
        if self.kind not in ("=", ">=", ">"):
            return self.parts == other.parts
        factor = ratio(self.parts[0], other.parts[0])
        return factor > 0 or (factor < 0 and self.kind == "=")


def gist(relation: t.Relation) -> Gist:
    match relation:
        case t.Compare(left, operator, right):
            sign = -1 if operator[0] == "<" else 1
            return Gist(operator.replace("<", ">"), (combined([(sign, form(left)), (-sign, form(right))]),))
        case t.Has(operand, name):
            return Gist(_ORDERS.get(name, name), (form(operand),))
    kind = relation.family if isinstance(relation, t.Distributed) else type(relation).__name__
    return Gist(f"{kind} {len(sides(relation))}", tuple(map(form, sides(relation))))


@lru_cache(4096)
def form(expr: t.Expr) -> Form:
    if (value := constant(expr)) is not None:
        return {Term(): value} if value else {}
    match expr:
        case t.Zero():
            return {}
        case t.Identity():
            return {Term(): Fraction(1)}
        case t.Named(_, inner) | t.Transpose(t.Transpose(inner)):
            return form(inner)
        case t.Transpose(inner) if expr.shape.is_scalar or isinstance(inner, t.Identity | t.Zero):
            return form(inner)
        case t.Sum(terms):
            return combined((1, form(term)) for term in terms)
        case t.Negate(operand):
            return combined([(-1, form(operand))])
        case t.Product(factors):
            return _product(factors)
        case t.Quotient(numerator, denominator):
            inverse = t.Power(denominator, t.Number(Fraction(-1)), shape=denominator.shape)
            return _product((numerator, inverse))
        case t.Power(base, exponent) if (power := constant(exponent)) in range(1, HIGHEST_POWER + 1):
            return _product((base,) * int(power or 0))
        case t.Symbol(name):
            return _letter(canonical(name), expr)
    return _letter(f"{type(expr).__name__}{_spelt(expr.parts)}", expr)


def combined(parts: Iterable[tuple[Fraction | int, Form]]) -> Form:
    total: Form = {}
    for weight, part in parts:
        for term, value in part.items():
            total[term] = total.get(term, 0) + weight * value
    return {term: value for term, value in total.items() if value}


def ratio(a: Form, b: Form) -> Fraction:
    """The number that `a` is of `b`, or 0 if there is none."""
    ratios = {a[term] / b[term] for term in a} if a.keys() == b.keys() else set()
    return ratios.pop() if len(ratios) == 1 else Fraction(0)


def spelling(value: Form) -> str:
    text = " + ".join(sorted(f"{weight}{term}" for term, weight in value.items()))
    if len(text) > LONGEST_TEXT:
        raise MemoryError
    return text


def occurs(part: Form, whole: Iterable[Form]) -> bool:
    """Whether each of its terms stands somewhere in these, as a run of factors."""
    text = " ".join(map(spelling, whole))
    return bool(part) and all(
        str(Term((), term.matrices) if term.matrices else term) in text for term in part
    )


def _product(factors: tuple[t.Expr, ...]) -> Form:
    forms = [form(factor) for factor in factors]
    if not all(forms):
        return {}
    numbers = [each[Term()] for each in forms if each.keys() == {Term()}]
    rest = [(each, factor) for each, factor in zip(forms, factors, strict=True) if each.keys() != {Term()}]
    if len(rest) == 1:
        return combined([(prod(numbers), rest[0][0])])
    singles = (each if len(each) == 1 else _letter(spelling(each), factor) for each, factor in rest)
    items = [item for each in singles for item in each.items()]
    scalars = tuple(sorted(factor for term, _ in items for factor in term.scalars))
    matrices = tuple(factor for term, _ in items for factor in term.matrices)
    if len(scalars) + len(matrices) > LONGEST_TEXT:
        raise MemoryError
    return {Term(scalars, matrices): Fraction(prod([*numbers, *(weight for _, weight in items)]))}


def _letter(text: str, expr: t.Expr) -> Form:
    return {Term((text,), ()) if expr.shape.is_scalar else Term((), (text,)): Fraction(1)}


def _spelt(part: object) -> str:
    if isinstance(part, t.Expr):
        return spelling(form(part))
    if isinstance(part, t.Node):
        return _spelt(part.parts)
    return f"({', '.join(map(_spelt, part))})" if type(part) is tuple else str(part)
