"""Edits that are solved for, where trying each would take too long: a coefficient, or a whole term.

A number is recognised by how it changes between two instances, which tells `n - k` from `2` or `sigma^2`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import combinations, islice, product
from math import fsum, isclose
from operator import mul
from typing import NamedTuple

from blueproof.diagnosis import edits
from blueproof.diagnosis import sites as s
from blueproof.diagnosis.edits import Edit
from blueproof.diagnosis.sites import Site
from blueproof.diagnosis.sketch import Sketch, Value, difference, entries, proportion
from blueproof.diagnosis.vocabulary import Vocabulary
from derivations.syntax import tree as t
from derivations.syntax.sizes import ONE, Shape

LARGEST_NUMBER = 100  # above or below the line of a fitted coefficient
MOST_READINGS = 16  # of one number
MOST_WORDS = 700
MOST_PAIRED = 24
LONGEST_WORD = 5
NEW_TERMS = ("add a term", "replace a term", "replace the side")
_NOTHING = s.number(0)
_WEIGHTS = [at + 0.37 for at in range(6)]

Pair = tuple[float, float]  # a scalar at the two instances


class Coefficient(NamedTuple):
    number: Fraction
    powers: tuple[tuple[t.Expr, int], ...] = ()

    @property
    def cost(self) -> int:
        return (abs(self.number) != 1) + sum(s.length(it) + (abs(power) > 1) for it, power in self.powers)

    def times(self, term: t.Expr) -> t.Expr:
        for at, (it, power) in enumerate(self.powers if self.number < 0 else ()):
            if power % 2 and isinstance(it, t.Sum) and list(map(s.is_negative, it.terms)) == [False, True]:
                # `1 - p` reads better than `-(p - 1)`.
                turned = s.total(map(s.negated, it.terms[::-1])), power
                return Coefficient(-self.number, (*self.powers[:at], turned, *self.powers[at + 1 :])).times(
                    term
                )
        above = (s.raised(it, power) for it, power in self.powers if power > 0)
        below = (s.raised(it, -power) for it, power in self.powers if power < 0)
        return s.scaled(term, self.number, above, below)


class Fitter:
    """Makes an expression equal to `target`."""

    def __init__(self, target: t.Expr, sketches: Sequence[Sketch], words: Vocabulary) -> None:
        self.target, self.sketches, self.words = target, sketches, words
        self.first, self.second = sketches[0], sketches[1 % len(sketches)]

    def gap(self, root: t.Expr, sketch: Sketch) -> Value:
        return difference(sketch(self.target), sketch(root))

    def coefficients(self, root: t.Expr, *, guessing: bool = True) -> Iterator[Edit]:
        """With `guessing`, the common ones are offered wherever the root is not linear in a term."""
        for site in s.sites(root):
            if not site.is_term or isinstance(site.node, t.Zero):
                continue
            if self.gap(root, self.first) is None or not self.first.budget.spend(2):
                return
            without = site.put(t.Product((_NOTHING, site.node)))

            def needed(sketch: Sketch, without: t.Expr = without) -> float | None:
                return proportion(self.gap(without, sketch), difference(sketch(root), sketch(without)))

            if not _is_linear(site):
                yield from edits.rescalings(site, self.words) if guessing else ()
            elif (a := needed(self.first)) and (b := needed(self.second)):
                yield from self._rescaled(site, (a, b))

    def _rescaled(self, site: Site, by: Pair) -> Iterator[Edit]:
        parts = list(_scalar_parts(site))
        own = {it.node.base if isinstance(it.node, t.Power) else it.node for it, _ in parts}
        for coefficient in self.recognised(by):
            # A scalar that the term has already is changed where it stands, below.
            if coefficient.cost and own.isdisjoint(it for it, _ in coefficient.powers):
                yield edits.edit(edits.COEFFICIENT, 1 + coefficient.cost, site, coefficient.times(site.node))
        for part, power in parts:
            if not (part.is_term and s.operands(part.node)) and (now := self._pair(part.node)):
                for new in self.recognised((now[0] * by[0] ** power, now[1] * by[1] ** power)):
                    is_plain = all(power > 0 and (it, power) != (part.node, 1) for it, power in new.powers)
                    if new.powers and new.number > 0 and is_plain:
                        yield edits.edit(edits.COEFFICIENT, 1 + new.cost, part, new.times(s.number(1)))

    def new_terms(self, root: t.Expr) -> Iterator[Edit]:
        """Add a multiple of a product of names, or put one in place of a term or of the whole."""
        site, parts = Site(root), s.terms(root) * (not isinstance(root, t.Zero))
        places = {(len(parts), len(parts)), *((at, at + 1) for at in range(len(parts))), (0, len(parts))}
        rests = {(i, j): s.total(parts[:i] + parts[j:]) for i, j in sorted(places)}
        gaps = {place: self.gap(rest, self.first) for place, rest in rests.items()}
        shortest: list[t.Expr] = []
        present = [*map(s.unsigned, parts)]
        for word in islice(self._products(self.target.shape), MOST_WORDS):
            shortest += [word] * (len(shortest) < MOST_PAIRED)
            if word in present:
                continue  # to add a multiple of a term is to change its coefficient
            if not self.first.budget.spend():
                return
            value = self.first(word)
            for (i, j), gap in gaps.items():
                if not (a := proportion(gap, value)):
                    continue
                if b := proportion(self.gap(rests[i, j], self.second), self.second(word)):
                    for coefficient in self.recognised((a, b), plainly=word.shape.is_scalar):
                        new = s.total([*parts[:i], coefficient.times(word), *parts[j:]])
                        kind = NEW_TERMS[min(j - i, 2)]
                        cost = 2 + j - i + coefficient.cost + s.length(word)
                        yield edits.edit(kind, cost, site, new, *parts[i:j])

        for kept, kind in {(): NEW_TERMS[-1], parts: NEW_TERMS[0]}.items():
            words = [it for it in sorted(shortest, key=s.length) if it not in map(s.unsigned, kept)]
            for new in self._sums(words, s.total([self.target, *map(s.negated, kept)])):
                yield edits.edit(kind, 3 + s.length(new), site, s.total([*kept, *s.terms(new)]))

    def _sums(self, words: list[t.Expr], goal: t.Expr) -> Iterator[t.Expr]:
        """The sums of two of these, each times a number, that equal the goal: a least-squares fit."""
        w = self._vector(goal)
        ww = _dot(w, w)
        known = [(word, u, _dot(u, u), _dot(u, w)) for word in words if (u := self._vector(word))]
        for (a, u, uu, uw), (b, v, vv, vw) in combinations(known, 2) if w[2:] else ():
            uv = _dot(u, v)
            if (gram := uu * vv - uv * uv) > 1e-6 * uu * vv:
                x, y = (vv * uw - uv * vw) / gram, (uu * vw - uv * uw) / gram
                if isclose(x * uw + y * vw, ww) and (p := _fraction(x)) and (q := _fraction(y)):
                    yield s.total(sorted([s.scaled(a, p), s.scaled(b, q)], key=s.is_negative))

    def _vector(self, expr: t.Expr) -> list[float]:
        """Its entries at each instance, on the scale of the target's."""
        found: list[float] = []
        for sketch in self.sketches[:3]:
            target, value = sketch(self.target), sketch(expr)
            if difference(value, target) is None:
                return []
            scale = sum(abs(x.mid()) for x in entries(target)) + 1
            found += (float(x / scale) for x in entries(value + target * 0))
        return found if all(abs(x) < 1e50 for x in found) else []

    def _products(self, shape: Shape) -> Iterator[t.Expr]:
        """Of this shape and shortest first, leaving out those that equal a shorter one."""
        if shape.is_square:
            yield s.number(1) if shape.is_scalar else t.Identity()
        yield from (it for it in (*self.words.terms, *self.words.parts) if it.shape == shape)
        letters = [it for it in self.words.factors if it.free <= self.words.mentioned]
        letters += [s.transposed(it) for it in letters if s.is_inverse(it)]
        level: Iterable[t.Expr] = [it for it in letters if it.shape.rows is shape.rows]
        seen: set[object] = set()
        for length in range(1, LONGEST_WORD + 1):
            fresh = []
            for word in islice(level, MOST_WORDS):
                if not self.first.budget.spend():
                    return
                value = self.first(word)
                if value is not None and (key := _key(value, word)) not in seen:
                    seen.add(key)
                    fresh.append(word)
            yield from (word for word in fresh if word.shape == shape)
            # A word of the greatest length leads nowhere unless it has the shape already.
            endings = [it for it in letters if length + 1 < LONGEST_WORD or it.shape.cols is shape.cols]
            level = self._longer([it for it in fresh if not (it.shape.cols is ONE is shape.cols)], endings)

    def _longer(self, words: list[t.Expr], letters: list[t.Expr]) -> Iterator[t.Expr]:
        for word, letter in product(words, letters):
            if letter.shape.rows is word.shape.cols:
                longer = t.Product(
                    (*s.factors(word), letter), shape=Shape(word.shape.rows, letter.shape.cols)
                )
                self.first.learn_product(longer, word, letter)
                yield longer

    def recognised(self, value: Pair, *, plainly: bool = False) -> list[Coefficient]:
        """The simplest readings: a number, times at most two powers of scalars unless `plainly`."""
        a, b = value
        found = [Coefficient(number)] if isclose(a, b) and (number := _fraction(a)) else []
        # Two instances may agree on `n - k` by chance, so a plain number is not the only reading.
        for one, (x, y) in [] if plainly else [((), (1.0, 1.0)), *self._powers]:
            for other, (z, _) in self._by_ratio.get(_rounded(a / x / (b / y)), ()):
                if not (number := _fraction(a / x / z)):
                    continue
                scalars = [it for it, _ in one + other]
                # With two long parts it could divide one side out and multiply the other in.
                if len(set(scalars)) == len(scalars) and sum(s.length(it) > 3 for it in scalars) < 2:
                    found.append(Coefficient(number, one + other))
            if found and not one:
                break
        distinct: dict[object, Coefficient] = {}
        for each in found:
            distinct.setdefault(frozenset(each.powers), each)
        return sorted(distinct.values(), key=lambda each: each.cost)[:MOST_READINGS]

    @cached_property
    def _powers(self) -> list[tuple[tuple[tuple[t.Expr, int]], Pair]]:
        roots = [t.Call("sqrt", (it,), shape=it.shape) for it in self.words.simple_scalars]
        return [
            (((scalar, power),), (pair[0] ** power, pair[1] ** power))
            for scalar in (*self.words.scalars, *roots)
            if (pair := self._pair(scalar))
            for power in (1, -1, 2, -2, 4, -4)[: 6 if scalar in self.words.simple_scalars else 4]
        ]

    @cached_property
    def _by_ratio(self) -> dict[str, list[tuple[tuple[tuple[t.Expr, int]], Pair]]]:
        table: dict[str, list[tuple[tuple[tuple[t.Expr, int]], Pair]]] = {}
        for power, (x, y) in self._powers:
            table.setdefault(_rounded(x / y), []).append((power, (x, y)))
        return table

    def _pair(self, scalar: t.Expr) -> Pair | None:
        a, b = (proportion(sketch(scalar), sketch(_ONE)) for sketch in (self.first, self.second))
        return (a, b) if a and b and all(1e-20 < abs(x) < 1e20 for x in (a, b)) else None


_ONE = s.number(1)


def _is_linear(site: Site) -> bool:
    """Whether the whole is a constant plus a linear function of what is here."""
    match site.parent:
        case None:
            return True
        case _ if site.is_divisor:
            return False
        case t.Call(function) if function not in ("tr", "vec", "diag", "kron", "hadamard"):
            return False
        case t.Power() | t.Optimum() | t.At() | t.Moment("Var"):
            return False
    assert site.above
    return _is_linear(site.above)


def _scalar_parts(site: Site, power: int = 1) -> Iterator[tuple[Site, int]]:
    """The scalars that multiply (1) or divide (-1) this term."""
    node = site.node
    if isinstance(node, t.Negate | t.Product | t.Quotient):
        for at, child in enumerate(s.operands(node)):
            yield from _scalar_parts(
                Site(child, site), -power if at and isinstance(node, t.Quotient) else power
            )
    elif node.shape.is_scalar:
        yield site, power


@lru_cache(256)
def _fraction(x: float) -> Fraction | None:
    if not 1 / (2 * LARGEST_NUMBER) < abs(x) <= LARGEST_NUMBER:
        return None
    found = Fraction(x).limit_denominator(LARGEST_NUMBER)
    return found if abs(found.numerator) <= LARGEST_NUMBER and isclose(found, x, rel_tol=1e-10) else None


def _dot(u: list[float], v: list[float]) -> float:
    return fsum(map(mul, u, v))


def _rounded(x: float) -> str:
    return f"{x:.8e}"


def _key(value: Value, word: t.Expr) -> object:
    """Alike for equal values, and seldom for others."""
    return word.shape.cols, _rounded(sum(map(mul, map(float, entries(value)), _WEIGHTS)))
