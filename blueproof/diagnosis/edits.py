"""The small edits of an expression. They are the slips that people make, and so also the repairs.

No edit is checked here, not even for its shapes.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from blueproof.diagnosis import sites as s
from blueproof.diagnosis.sites import Site
from blueproof.diagnosis.vocabulary import Vocabulary
from derivations.syntax import tree as t
from derivations.syntax.sizes import ONE, UNSHAPED, Size
from derivations.syntax.source import Span

BRACKET_DIVISOR = "bracket the divisor"
LONGEST_RUN = 6  # of factors that one edit moves, drops or inverts


class Edit(NamedTuple):
    """`new` takes the place of the site's node. Of the old text, only `span` changes."""

    kind: str
    cost: int  # roughly, how many symbols and marks its reader has to change
    site: Site
    new: t.Expr
    span: Span

    @property
    def result(self) -> t.Expr:
        return self.site.put(self.new)


def edit(kind: str, cost: int, site: Site, new: t.Expr, *touched: t.Expr) -> Edit:
    first, last = (touched[0], touched[-1]) if touched else (site.node, site.node)
    return Edit(kind, cost, site, new, first.span.to(last.span))


def rearrangements(root: t.Expr) -> Iterator[Edit]:
    """The edits that bring in nothing new."""
    for site in s.sites(root):
        yield from marks(site)
        yield from signs(site)
        if not site.is_exponent:
            yield from swaps(site)
            yield from drops(site)
            yield from brackets(site)


def additions(root: t.Expr, words: Vocabulary, *, conforms: bool) -> Iterator[Edit]:
    """The edits that bring in a name, a factor or a power. Where the root `conforms`, they keep its shapes."""
    for site in s.sites(root):
        yield from renamings(site, words, conforms=conforms)
        yield from powers(site, words)
        if not site.is_exponent:
            yield from insertions(site, words, conforms=conforms)


def marks(site: Site) -> Iterator[Edit]:
    node = site.node
    if site.is_exponent or isinstance(node, t.Number | t.Zero | t.Identity | t.Negate):
        return
    if isinstance(node, t.Transpose):
        yield edit("drop a transpose", 1, site, node.operand)
    elif not node.shape.is_scalar and not isinstance(site.parent, t.Transpose):
        yield edit("add a transpose", 1 + isinstance(node, t.Product | t.Power), site, s.transposed(node))
    if s.is_inverse(node):
        yield edit("drop an inverse", 1, site, s.inverted(node))
    elif node.shape.is_square and not s.is_inverse(site.parent) and not isinstance(node, t.Power):
        yield edit("add an inverse", 1 + node.shape.is_scalar, site, s.inverted(node))
    if isinstance(node, t.Quotient) and node.shape.is_scalar:
        yield edit("invert a fraction", 2, site, t.Quotient(node.denominator, node.numerator))


def signs(site: Site) -> Iterator[Edit]:
    node = site.node
    if not site.is_term or isinstance(node, t.Zero) or (site.is_exponent and s.is_inverse(site.parent)):
        return
    if isinstance(node, t.Sum):
        yield edit("flip the signs", 2, site, s.total(map(s.negated, node.terms)))
    elif site.is_exponent or not isinstance(site.parent, t.Power):
        yield edit("flip a sign", 1, site, s.negated(node))


def swaps(site: Site) -> Iterator[Edit]:
    match site.node:
        case t.Product(parts):
            movable = [at for at, part in enumerate(parts) if not part.shape.is_scalar]
            for i, j in combinations(movable, 2):
                if j - i >= LONGEST_RUN:
                    continue
                a, *between, b = parts[i : j + 1]
                orders = [("swap two factors", [b, *between, a])]
                if between:
                    orders += [("move a factor", [*between, b, a]), ("move a factor", [b, a, *between])]
                if len(between) > 1:
                    orders.append(("reverse the factors", [b, *between[::-1], a]))
                for kind, order in orders:
                    new = s.product([*parts[:i], *order, *parts[j + 1 :]])
                    yield edit(kind, 1 + bool(between), site, new, a, b)
        case t.Call(function, (a, b)):
            yield edit("swap two factors", 1, site, t.Call(function, (b, a), span=site.node.span))
        case t.Moment(kind, (a, b), given):
            yield edit("swap two arguments", 1, site, t.Moment(kind, (b, a), given, span=site.node.span))


def drops(site: Site) -> Iterator[Edit]:
    match site.node:
        case t.Product(parts):
            for at, part in enumerate(parts):
                kind = "drop a coefficient" if part.shape.is_scalar else "drop a factor"
                yield edit(kind, 2, site, s.product(parts[:at] + parts[at + 1 :]), part)
        case t.Sum(parts):
            for at, part in enumerate(parts):
                yield edit("drop a term", 3, site, s.total(parts[:at] + parts[at + 1 :]), part)
        case t.Quotient(numerator, denominator):
            yield edit("drop a coefficient", 2, site, numerator, denominator)
        case t.Power(base) if not s.is_inverse(site.node):
            yield edit("drop a power", 2, site, base)
        case t.Call("sqrt" | "abs" | "log" | "exp" | "tr" | "det" as function, (operand,)):
            yield edit(f"drop `{function}`", 3, site, operand)


def brackets(site: Site) -> Iterator[Edit]:
    """The edits of a run of factors, and of how far a divisor or a factor reaches."""
    match site.node:
        case t.Product(parts):
            for i, j in combinations(range(len(parts)), 2):
                before, run, after = parts[:i], parts[i : j + 1], parts[j + 1 :]
                first, last = run[0], run[-1]
                if len(run) > LONGEST_RUN:
                    continue
                if isinstance(first, t.Quotient) and all(each.shape.is_scalar for each in run[1:]):
                    whole = t.Quotient(first.numerator, s.product([first.denominator, *run[1:]]))
                    yield edit(BRACKET_DIVISOR, 0, site, s.product([*before, whole, *after]), *run)
                if not (before or after) or first.shape.is_scalar or last.shape.is_scalar:
                    continue
                if first.shape.rows is last.shape.cols:
                    inverse = s.inverted(s.product(run))
                    yield edit("add an inverse", 2, site, s.product([*before, inverse, *after]), *run)
                    yield edit("drop factors", 2 + len(run), site, s.product([*before, *after]), *run)
                turned = s.transposed(s.product(run))
                yield edit("add a transpose", 3, site, s.product([*before, turned, *after]), *run)
        case t.Sum((*others, a, b)):
            *outside, inside = s.factors(s.unsigned(a))
            for last in (b, s.negated(b)) if outside else ():
                joined = s.product([*outside, t.Sum((inside, last))])
                new = s.total([*others, t.Negate(joined) if isinstance(a, t.Negate) else joined])
                yield edit("add brackets", 3, site, new, inside, b)


def renamings(site: Site, words: Vocabulary, *, conforms: bool) -> Iterator[Edit]:
    node = site.node
    if isinstance(node, t.Symbol | t.Named | t.Dimension):
        for name in (*words.names, *words.sizes):
            fits = name.shape == node.shape or not (conforms or name.shape.is_scalar or node.shape.is_scalar)
            if fits and name != node:
                yield edit("replace a name", 2, site, name)
    elif isinstance(node, t.Identity) and not node.bare:
        for size in (each.parts[0] for each in words.sizes):
            yield edit("change a size", 2, site, t.Identity(False, shape=node.shape._make((size, size))))


def powers(site: Site, words: Vocabulary) -> Iterator[Edit]:
    node, parent = site.node, site.parent
    if isinstance(parent, t.Power) and parent.exponent is node:
        half = t.Quotient(s.number(1), s.number(2))
        for power in (s.number(1), s.number(2), s.number(3), half):
            for new in (power, t.Negate(power)):
                yield edit("change a power", 2, site, new, parent)
        for size in words.sizes if parent.shape.is_scalar else ():
            yield edit("change a power", 3, site, size, parent)
            yield edit("change a power", 3, site, s.product([s.unsigned(node), size]), parent)
    elif site.is_exponent or isinstance(node, t.Number | t.Zero | t.Identity | t.Negate | t.Power):
        return
    elif node.shape.is_square and not isinstance(parent, t.Power):
        yield edit("add a square", 3, site, s.raised(node, 2))
        if node.shape.is_scalar:
            yield edit("add `sqrt`", 3, site, t.Call("sqrt", (node,)))
            yield edit("add `abs`", 4, site, t.Call("abs", (node,)))
            yield from (edit("add a power", 3, site, t.Power(node, size)) for size in words.sizes)
        elif not isinstance(parent, t.Call):
            yield edit("add `tr`", 4, site, t.Call("tr", (node,)))


def insertions(site: Site, words: Vocabulary, *, conforms: bool) -> Iterator[Edit]:
    node = site.node
    if isinstance(node, t.Negate | t.Zero) or (isinstance(site.parent, t.Product) and not s.terms(node)[1:]):
        return
    if isinstance(node, t.Identity) or node == s.number(1):
        fitting = (it for it in words.factors if it.shape == node.shape or not conforms)
        yield from (edit("add a factor", 1 + s.length(it), site, it) for it in fitting)
    parts = s.factors(node)
    if not conforms and node.shape.is_scalar and isinstance(site.parent, t.Sum | None):
        yield edit(
            "multiply by `I`",
            1,
            site,
            t.Identity() if node == s.number(1) else s.product([*parts, t.Identity()]),
        )
    if isinstance(site.parent, t.Product | t.Transpose) and isinstance(node, t.Sum):
        return
    for at in range(len(parts) + 1):
        before, after = parts[:at], parts[at:]
        rows = next((it.shape.cols for it in reversed(before) if not it.shape.is_scalar), None)
        cols = next((it.shape.rows for it in after if not it.shape.is_scalar), None)
        if (after and after[0].shape.is_scalar) or (conforms and not (rows or cols)):
            continue
        beside = (*before[-1:], *after[:1])
        for new in words.factors:
            if _fits(new, rows, cols, conforms) and s.inverted(new) not in beside:
                yield edit(
                    "add a factor", 1 + s.length(new), site, s.product([*before, new, *after]), *beside
                )


def _fits(factor: t.Expr, rows: Size | None, cols: Size | None, conforms: bool) -> bool:
    free = (None, UNSHAPED.rows)
    if conforms:
        return factor.shape.is_square and factor.shape.rows in (rows, cols)
    return (rows in free or factor.shape.rows in (rows, ONE)) and (
        cols in free or factor.shape.cols in (cols, ONE)
    )


def rescalings(site: Site, words: Vocabulary) -> Iterator[Edit]:
    """The commonest coefficients, for where the right one cannot be solved for."""
    term, one = site.node, Fraction(1)
    for by in (Fraction(2), Fraction(1, 2)):
        yield edit("change a coefficient", 2, site, s.scaled(term, by))
    for scalar in (s.raised(it, power) for it in words.simple_scalars for power in (1, 2)):
        cost = 1 + s.length(scalar)
        yield edit("change a coefficient", cost, site, s.scaled(term, one, [scalar]))
        yield edit("change a coefficient", cost + 1, site, s.scaled(term, one, (), [scalar]))


def extra_terms(root: t.Expr, words: Vocabulary) -> Iterator[Edit]:
    for site in s.sites(root):
        node = site.node
        if site.is_exponent or isinstance(site.parent, t.Sum | t.Negate) or isinstance(node, t.Zero):
            continue
        unit = [s.number(1) if node.shape.is_scalar else t.Identity()] * node.shape.is_square
        for term in (*unit, *(it for it in words.terms if it.shape == node.shape)):
            for new in (term, t.Negate(term)):
                order = [new, *s.terms(node)] if new in unit else [*s.terms(node), new]
                yield edit("add a term", 2 + s.length(term), site, s.total(order))


def everywhere(root: t.Expr, words: Vocabulary) -> Iterator[Edit]:
    """A slip in a name or a bracket tends to be repeated wherever that is written."""
    places: dict[t.Expr, list[Site]] = {}
    for site in s.sites(root):
        if not site.is_exponent:
            places.setdefault(site.node, []).append(site)
    for old, (first, *others) in places.items():
        if not others:
            continue
        local = (*marks(first), *swaps(first), *renamings(first, words, conforms=True), *powers(first, words))
        for each in local:
            spans = sorted((site.node.span for site in (first, *others)), key=lambda span: span.start)
            new = _throughout(root, old, each.new)
            yield Edit(f"{each.kind} throughout", each.cost + 1, Site(root), new, spans[0].to(spans[-1]))


def _throughout(node: t.Expr, old: t.Expr, new: t.Expr) -> t.Expr:
    if node == old:
        return new
    inner = {id(each): _throughout(each, old, new) for each in s.operands(node)}
    if all(inner[id(each)] is each for each in s.operands(node)):
        return node
    result = s.changed(node, lambda child: inner.get(id(child), child))
    match result:
        case t.Transpose(t.Transpose(twice)):
            return twice
        case t.Power(base) if s.is_inverse(result) and s.is_inverse(base):
            return s.inverted(base)
    return result
