"""What the form of a relation says about its role: a claim, or an equation that holds only where imposed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from derivations.syntax import tree as t
from derivations.syntax.analysis import conditions, constant, random_names, sides, size_of
from derivations.syntax.claims import Law
from derivations.syntax.shapes import ShapeError, UnknownSize
from derivations.syntax.sizes import ONE
from derivations.syntax.source import InputError
from derivations.syntax.substitution import is_data, written

Laws = Mapping[str, Law]

# The letters in which general rules are quoted, whatever the document has made of them.
_ANONYMOUS = frozenset("ABCDabcxz")


def why_a_condition(relation: t.Relation, laws: Laws) -> str:
    """Why a relation that stands alone would be imposed rather than claimed, or nothing."""
    if isinstance(relation, t.Distributed):
        is_declared = isinstance(relation.operand, t.Symbol) or not random_names(relation.operand, laws)
        return "it gives a law to a declared name" if is_declared else ""
    assert isinstance(relation, t.Compare)
    left, right = relation.left, relation.right
    if not any(_is_quantity(part) for part in written(relation)):
        return "it is about sizes and numbers alone"
    if name := lone_name(left):
        is_case = relation.operator == "=" and (not right.free or isinstance(right, t.Symbol | t.Named))
        if (isinstance(name, t.Symbol) and not _decomposes(name, right)) or is_case:
            return f"it pins down `{name.name}`"
    if isinstance(left, t.Call) and left.function == "rank" and not conditions(left) and not right.free:
        return "it gives a rank"
    if _is_characteristic(left, right):
        return "it is a characteristic equation"
    if _is_declared_moment(left, right, laws):
        return "it gives the moments of a declared name"
    if name := _unknown(left, right, laws) or _unknown(right, left, laws):
        return f"it pins down `{name.name}`"
    return "it ties declared names to each other" if _ties(left, right) else ""


def _decomposes(name: t.Symbol, parts: t.Expr) -> bool:
    """`y = y_hat + e` holds for any `y`, since each part is defined from it. `b = b - g` is an update."""
    return (
        isinstance(parts, t.Sum)
        and all(name.name in term.free and term != name for term in parts.terms)
        and any(isinstance(part, t.Named) for part in written(parts))
    )


def _is_characteristic(left: t.Expr, right: t.Expr) -> bool:
    match left, right:
        case t.Call("det", (t.Sum() as pencil,)), t.Zero():
            return any(isinstance(it, t.Symbol) and it.shape.is_scalar for it in written(pencil))
    return False


def _is_quantity(part: t.Node) -> bool:
    return isinstance(part, t.Symbol | t.Ones | t.Identity) or (
        isinstance(part, t.Named) and not size_of(part)
    )


def is_special_case(relation: t.Relation) -> bool:
    """As `lambda = 0`, `V = I` or `Xb = 0`: so many slips vanish there that it must not stand for long."""
    left, *_, right = sides(relation)
    is_vector_zero = (
        isinstance(right, t.Zero) and ONE in left.shape and not isinstance(left, t.Sum | t.Moment)
    )
    is_equation = isinstance(relation, t.Compare) and relation.operator == "="
    return is_equation and not right.free and (is_vector_zero or not left.free or bool(lone_name(left)))


def lone_name(side: t.Expr) -> t.Symbol | t.Named | None:
    """The name that a side is, up to a transpose, a square or a subscript."""
    match side:
        case t.Symbol() | t.Named(_, _, ()):
            return side
        case t.Transpose(t.Symbol() as name) | t.Entry(t.Symbol() as name):
            return name
        case t.Power(t.Symbol() as name) if name.shape.is_scalar:
            return name
    return None


def _is_declared_moment(left: t.Expr, right: t.Expr, laws: Laws) -> bool:
    if not isinstance(left, t.Moment) or any(isinstance(part, t.Named) for part in written(left)):
        return False
    match left.arguments:
        case [t.Product((t.Transpose(t.Symbol() as u), v))] if u == v and not u.shape.is_scalar:
            # Nobody states a law by a sum of squares, so this is worked out from one.
            return False
    names = frozenset[str]().union(*(each.free for each in left.arguments))
    is_plain = not any(isinstance(part, t.Moment) for part in written(right))
    return isinstance(right, t.Zero) or (is_plain and names <= laws.keys())


def _unknown(side: t.Expr, other: t.Expr, laws: Laws) -> t.Symbol | None:
    """A declared vector or scalar that only this side holds, and only linearly: `b` in `X'X b = X'y`."""
    counts = _degrees(side)
    parts = [*written(side), *written(other)]
    # An equation that spells out the errors is about the model, not about one sample of data.
    if any(
        isinstance(it, t.Moment | t.Derivative) or (isinstance(it, t.Symbol) and it.name in laws)
        for it in parts
    ):
        return None
    hidden = {name for it in parts if isinstance(it, t.Named) and not is_data(it, laws) for name in it.free}
    hidden |= {part.name for part in written(other) if isinstance(part, t.Symbol)}
    for symbol, degree in counts.items():
        if degree == 1 and ONE in symbol.shape and symbol.name not in hidden:
            return symbol
    return None


def _degrees(expr: t.Node) -> Counter[t.Symbol]:
    """Each written symbol's degree. Inside a power or a function it counts as 2."""
    match expr:
        case t.Symbol():
            return Counter([expr])
        case t.Named():
            return Counter()
    total: Counter[t.Symbol] = Counter()
    for child in expr.children:
        degrees = _degrees(child)
        is_linear = not isinstance(expr, t.Power | t.Call) and child is not getattr(expr, "denominator", None)
        degrees = degrees if is_linear else degrees + degrees
        total = total + degrees if isinstance(expr, t.Product) else total | degrees
    return total


def _ties(left: t.Expr, right: t.Expr) -> bool:
    """No algebra turns one product of declared names into another with other names, or into a constant."""
    parts = [*written(left), *written(right)]
    if any(isinstance(part, t.Named | t.Moment | t.Derivative | t.Optimum | t.Limit) for part in parts):
        return False
    if left.free - right.free and right.free - left.free:
        return True
    has_inverse = any(isinstance(it, t.Power) and (constant(it.exponent) or 0) < 0 for it in parts)
    is_one_term = not any(isinstance(part, t.Sum) for part in parts)
    return not (left.free and right.free) and is_one_term and not has_inverse


def is_model(relation: t.Relation, laws: Laws) -> bool:
    """A fixed name cannot be claimed to equal what is random, so `y = Xb + u` gives `y` its formula."""
    match relation:
        case t.Compare(t.Symbol(name), "=", t.Sum(terms) as right) if name not in right.free | laws.keys():
            return any(isinstance(term, t.Symbol) and term.name in laws for term in terms)
    return False


def stated_law(relation: t.Relation, laws: Laws) -> tuple[str, Law] | None:
    """The law of a random name, if this gives it a variance in other symbols than it had."""
    match relation:
        case t.Distributed(t.Symbol(name), "N", (mean, variance), ()) if name in laws:
            law = Law(True, mean, variance)
        case t.Compare(t.Moment("Var", (t.Symbol(name),), ()), "=", variance) if name in laws:
            law = replace(laws[name], variance=variance)
        case t.Compare(t.Moment("E", (t.Product((t.Symbol(name) as u, t.Transpose(v))),), ()), "=", variance):
            if name not in laws or u != v or not isinstance(laws[name].mean, t.Zero):
                return None
            law = replace(laws[name], variance=variance)
        case _:
            return None
    is_fixed = not (law.mean.free | law.variance.free) & laws.keys()
    return (name, law) if is_fixed and law.variance.free - laws[name].variance.free else None


def solves(relation: t.Relation, equations: Sequence[t.Relation]) -> bool:
    """Whether it is the solution of these, as `b = (X'X)^-1 X'y` is under `X'Xb = X'y`."""
    names = frozenset[str]().union(*(each.free for each in equations))
    subjects = [sides(each)[0] for each in (*equations, relation)]
    return (
        isinstance(subjects[-1], t.Symbol)
        and relation.free <= names
        and not any(map(lone_name, subjects[:-1]))
    )


def is_general_rule(relation: t.Relation, own: Container[str]) -> bool:
    """`own` are the names that the document has defined."""
    names = {part.name for part in written(relation) if isinstance(part, t.Symbol | t.Named)}
    return names <= _ANONYMOUS and any(name in own for name in names)


def has_derivative(node: t.Node) -> bool:
    return any(isinstance(part, t.Derivative) for part in written(node))


def works_out_a_derivative(relation: t.Relation) -> bool:
    """Unlike `grad f = 0` or `grad f = R'lambda`, its right side is in the names of the function."""
    left, *_, right = sides(relation)
    return has_derivative(left) and not has_derivative(right) and bool(right.free) and right.free <= left.free


def may_need_an_intercept(relation: t.Relation) -> bool:
    """It takes a total or a mean of what a fit gave, and no column of ones is declared."""
    parts = list(t.walk(relation))
    if any(isinstance(it, t.Ones) for part in parts if isinstance(part, t.Block) for it in t.walk(part)):
        return False
    is_fitted = any(isinstance(it, t.Power) and isinstance(it.base, t.Product) for it in parts)
    return is_fitted and any(
        isinstance(it, t.Ones) or (isinstance(it, t.Summation) and isinstance(it.children[-1], t.Entry))
        for it in parts
    )


def why_unsure(relation: t.Relation, laws: Laws) -> str:
    """Why a relation might fail through our reading or the declarations, and not through a slip."""
    parts = list(written(relation))
    if any(
        isinstance(part, t.Number) and re.search(r"\.(?!(?:[27]?5|0+)\b)", part.span.text) for part in parts
    ):
        return "its decimals may be rounded"
    if isinstance(relation, t.Compare) and relation.operator == "!=":
        return "`≠` may mean only that the sides differ in general"
    for part in parts:
        if isinstance(part, t.Moment):
            fixed = [it for it in part.arguments if not random_names(it, laws) and it.free]
            if fixed and (lone_name(fixed[0]) or not laws):
                return f"`{fixed[0].span.text}` is not declared random"
        if isinstance(part, t.Derivative):
            stem = part.variable.name.removesuffix("_free")
            named = {it.name for side in sides(relation) if not has_derivative(side) for it in _names(side)}
            if stem not in named and any(name.startswith(f"{stem}_") for name in named):
                return f"the derivative may be taken at another value of `{stem}`"
    subject, *values = sides(relation)
    if isinstance(subject, t.Moment) and not any(isinstance(it, t.Moment) for it in written(values[-1])):
        known = subject.free.union(*(laws[name].variance.free for name in subject.free & laws.keys()))
        strangers = (it for it in _names(values[-1]) if it.name in values[-1].free - known)
        if stranger := next((it for it in strangers if it.shape.is_square and ONE not in it.shape), None):
            return f"`{stranger.name}` may come from an assumption on the moments that was not read"
    is_law = isinstance(relation, t.Distributed)
    if is_law and not all(laws[name].normal for name in relation.free & laws.keys()):
        return "a law needs the random names to be declared `normal`"
    return ""


def _names(side: t.Expr) -> list[t.Symbol | t.Named]:
    return [part for part in written(side) if isinstance(part, t.Symbol | t.Named)]


# Clashes that no usual abuse of notation explains, by the words with which their messages start.
_CERTAIN = re.compile(
    r"these cannot be multiplied|the (?:terms|two sides|mean|variance)|an inverse|`(?:tr|det)`"
    r"|a scalar cannot|blocks|rows of"
)


def is_certain_clash(error: InputError) -> bool:
    """Not so for `sqrt(V)`, `y - y_bar`, `x >= 0` or a worked example with numbers in place of a name."""
    if (
        not isinstance(error, ShapeError)
        or isinstance(error, UnknownSize)
        or not _CERTAIN.match(error.message)
    ):
        return False
    shapes = [operand.shape for operand in error.operands]
    if _is_dot_product(error.operands) or any(map(_has_unsized_block, error.operands)):
        return False
    if error.message.startswith("a scalar cannot") and all(ONE in shape for shape in shapes):
        scalar = next(each for each in error.operands if each.shape.is_scalar)
        return isinstance(scalar.operand if isinstance(scalar, t.Negate) else scalar, t.Product)
    if error.message.startswith("the two sides") and any(constant(each) for each in error.operands):
        return False
    return not any(size.literal and size is not ONE for shape in shapes for size in shape)


def _is_dot_product(operands: Sequence[t.Expr]) -> bool:
    if len(operands) != 2 or operands[0].shape != operands[1].shape or ONE not in operands[0].shape:
        return False
    first, second = (each.span for each in operands)
    return bool(re.search(r"\\cdot|\\bullet|[·⋅]", first.source.text[first.end : second.start]))


def _has_unsized_block(operand: t.Expr) -> bool:
    """The `0` of a defined `[y; 0]` was taken for one number, and may be any number of them."""
    bodies = (part.body for part in t.walk(operand) if isinstance(part, t.Named))
    cells = (cell for body in bodies if isinstance(body, t.Block) for cell in body.children)
    return any(isinstance(cell, t.Zero) and cell.shape.is_scalar for cell in cells)
