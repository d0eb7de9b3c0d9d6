"""Exact means, variances and covariances, conditional ones too.

Names with few outcomes are summed over. Normal names become polynomials in independent normal draws,
whose moments are known.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, product
from math import prod
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from derivations.syntax import tree as t
from numeric import matrices as m
from numeric import polynomials, scalars
from numeric.definite import squares
from numeric.matrices import Matrix
from numeric.outcomes import Nonexistent, TooLarge, Undefined, Unsure, certainly, check_time
from numeric.polynomials import Formula, Polynomial, Term
from numeric.scalars import HALF, ONE, ZERO, Scalar, total

if TYPE_CHECKING:
    from numeric.evaluator import Evaluator

MOST_OUTCOMES = 4000


class Gaussian(NamedTuple):
    """Independent centred normal draws `z` with these variances, as the variables at this level."""

    level: int
    variances: list[Scalar]

    def parts(self, x: Scalar) -> tuple[Scalar, list[Scalar], Matrix]:
        return polynomials.parts(x, self.level, len(self.variances))

    def affine(self, values: list[Scalar]) -> tuple[Matrix, Matrix]:
        return polynomials.affine(values, self.level, len(self.variances))

    def cross(self, a: Matrix, b: Matrix) -> Matrix:
        """The covariance of `a z` and `b z`."""
        if not self.variances:
            return m.filled(len(a), len(b))
        weighted = [[x * size for x, size in zip(row, self.variances, strict=True)] for row in a]
        return m.multiply(weighted, m.transpose(b))

    def directions(self, values: Iterable[Scalar]) -> Matrix:
        """Rows `a` such that the values are functions of the `a z` alone. They span every gradient."""
        rows: dict[tuple[int, tuple[int, ...]], list[Scalar]] = {}
        for at, x in enumerate(piece for value in values for piece in self.pieces(value)):
            for key, coefficient in polynomials.terms(x, self.level).items():
                for place, variable in enumerate(key):
                    row = rows.setdefault((at, key[:place] + key[place + 1 :]), [ZERO] * len(self.variances))
                    row[variable] += coefficient
        return list(rows.values()) or [[ZERO] * len(self.variances)]

    def pieces(self, x: Scalar) -> list[Scalar]:
        return [part for term in self.terms(x) for part in term[:2] if part is not None]

    def terms(self, x: Scalar) -> list[Term]:
        return x.terms if isinstance(x, Formula) and x.level > self.level else [Term(x)]

    def are_apart(self, a: Scalar, b: Scalar) -> bool:
        """Whether they rest on independent draws."""
        return certainly(m.is_zero(self.cross(self.directions([a]), self.directions([b]))))

    def as_chi_square(self, x: Scalar) -> tuple[Scalar, Scalar] | None:
        """The multiple and the degrees of freedom, if `x` is a multiple of a chi-square."""
        constant, slope, form = self.parts(x)
        if not certainly(m.is_zero([[constant, *slope]])):
            return None
        square = self.cross(form, form)
        first, second = (m.dot((row[at] for at, row in enumerate(a)), self.variances) for a in (form, square))
        if certainly(scalars.vanishes(first)):
            return None
        multiple = scalars.divide(second, first)
        if not certainly(m.is_zero(m.subtract(square, m.scale(multiple, form)))):
            return None
        return multiple, scalars.divide(first, multiple)

    def mean(self, x: Scalar) -> Scalar:
        if not isinstance(x, Formula) or x.level < self.level:
            return self._polynomial_mean(x)
        try:
            return total(map(self._term_mean, x.terms))
        except Nonexistent:
            x.only  # noqa: B018 - infinite terms might cancel, so only a single one settles it
            raise

    def _polynomial_mean(self, x: Scalar, centre: list[Scalar] | None = None) -> Scalar:
        if not isinstance(x, Polynomial) or x.level < self.level:
            return x
        result = ZERO
        for key, coefficient in x.terms.items():
            if centre or key[::2] == key[1::2]:
                for variable, repeats in groupby(key):
                    shift = centre[variable] if centre else ZERO
                    coefficient *= _normal_moment(len(list(repeats)), shift, self.variances[variable])
                result += coefficient
        return result

    def _term_mean(self, term: Term) -> Scalar:
        factor, base, exponent = term
        if base is None:
            return self._polynomial_mean(factor)
        if exponent is None:
            # Weighting a normal density by `exp(b'z)` moves its centre.
            [[constant]], [slope] = self.affine([base])
            centre = [x * size for x, size in zip(slope, self.variances, strict=True)]
            return scalars.exp(constant + m.dot(slope, centre) * HALF) * self._polynomial_mean(factor, centre)
        law = self.as_chi_square(base)
        if law is None or not self.are_apart(factor, base) or certainly(scalars.vanishes(factor)):
            raise Unsure("this moment has no closed form here")
        multiple, half = law[0], law[1] * HALF
        if scalars.sign(half + exponent) <= 0:
            raise Nonexistent("the moment does not exist")
        if exponent.q == 1:
            growth = scalars.reciprocal(prod(half + at for at in range(int(exponent), 0)))
        else:
            growth = scalars.divide(scalars.gamma(half + exponent), scalars.gamma(half))
        return self._polynomial_mean(factor) * scalars.power(multiple * 2, exponent) * growth

    def mean_outer(self, a: list[Scalar], b: list[Scalar]) -> Matrix:
        """The mean of `a b'`."""
        try:
            (centre_a, slopes_a), (centre_b, slopes_b) = self.affine(a), self.affine(b)
        except Unsure:
            return [[self.mean(x * y) for y in b] for x in a]
        centres = m.kron(centre_a, m.transpose(centre_b))
        return m.add(centres, self.cross(slopes_a, slopes_b)) if self.variances else centres


def _normal_moment(order: int, mean: Scalar, variance: Scalar) -> Scalar:
    if order == 2 and mean == 0:
        return variance
    before, current = ONE, mean
    for at in range(1, order):
        before, current = current, mean * current + variance * before * at
    return current


class Case(NamedTuple):
    """One outcome of the names that are not normal, in which the normal ones are polynomials."""

    chance: Scalar
    value: Evaluator
    draws: Gaussian


class _Joint:
    """The random names in some expressions: outcomes for the finite ones, `mean + loadings z` for the rest."""

    def __init__(self, value: Evaluator, exprs: Sequence[t.Node]) -> None:
        self.variances: list[Scalar] = []
        self.normal: dict[str, tuple[Matrix, int, list[list[Scalar]]]] = {}
        self.finite: dict[str, list[tuple[Scalar, Matrix]]] = {}
        for name in value.depends.random(*exprs):
            law, family = value.depends.context.laws[name], value.instance.families[name]
            mean, variance = value(law.mean), value(law.variance)
            if family.kind == "normal":
                found = squares(variance)
                self.normal[name] = mean, len(self.variances), [vector for _, vector in found]
                self.variances += [size for size, _ in found]
            else:
                self.finite[name] = family.outcomes(mean, variance)

    def normal_values(self, draws: list[Scalar]) -> dict[str, Matrix]:
        values = {}
        for name, (mean, start, vectors) in self.normal.items():
            moves = (m.scale(draw, m.column(v)) for draw, v in zip(draws[start:], vectors, strict=False))
            values[name] = m.mapped(lambda *terms: total(terms), mean, *moves)
        return values

    def outcomes(self) -> Iterator[tuple[Scalar, dict[str, Matrix]]]:
        if prod(map(len, self.finite.values())) > MOST_OUTCOMES:
            raise TooLarge("there are too many outcomes to sum over")
        for choice in product(*self.finite.values()):
            check_time()
            chance = prod((chance for chance, _ in choice), start=ONE)
            yield chance, {name: outcome for name, (_, outcome) in zip(self.finite, choice, strict=True)}


def cases(value: Evaluator, exprs: Sequence[t.Expr], given: Sequence[t.Expr] = ()) -> list[Case]:
    """The joint law of the expressions, given that each of `given` has its present value."""
    joint = _Joint(value, [*exprs, *given])
    draws = Gaussian(value.level, joint.variances)
    inner = value
    if joint.normal:
        inner = value.binding(joint.normal_values(_variables(value, joint.variances)))
    found = [Case(chance, inner.binding(outcome), draws) for chance, outcome in joint.outcomes()]
    return _conditioned(value, joint, found, given) if given else found


def _variables(value: Evaluator, variances: list[Scalar]) -> list[Scalar]:
    return polynomials.variables(value.level, len(variances), value.one)


def _conditioned(value: Evaluator, joint: _Joint, prior: list[Case], given: Sequence[t.Expr]) -> list[Case]:
    seen = m.column(x for expr in given for x in m.entries(value(expr)))
    unit = m.identity(len(joint.variances))
    found = []
    for chance, inner, draws in prior:
        centre, slopes = draws.affine([x for expr in given for x in m.entries(inner(expr))])
        surprise, spread, cross = (
            m.subtract(seen, centre),
            draws.cross(slopes, slopes),
            draws.cross(slopes, unit),
        )
        if solved := m.solutions(spread, m.beside(surprise, cross)):
            found.append((len(solved[1]), chance, inner, surprise, spread, cross, solved[0]))
    if not found:
        raise Undefined("what is given cannot happen")
    # A point on a thinner support is infinitely more likely to have come from that support.
    thinnest = max(each[0] for each in found)
    found = [each for each in found if each[0] == thinnest]
    alike = all(each[3:5] == found[0][3:5] for each in found)
    posterior = []
    for _, chance, inner, surprise, spread, cross, solution in found:
        if not alike:
            chance *= _density(spread, m.dot(m.entries(surprise), (row[0] for row in solution)))
        rest: list[tuple[Scalar, list[Scalar]]] = []
        moved: list[Scalar] = []
        if unit:
            explained = m.multiply(m.transpose(cross), solution)
            rest = squares(m.subtract(m.diagonal(joint.variances), [row[1:] for row in explained]))
            fresh = _variables(value, [size for size, _ in rest])
            moved = [row[0] + m.dot((v[at] for _, v in rest), fresh) for at, row in enumerate(explained)]
        inner = value.binding({**inner.bound, **joint.normal_values(moved)})
        posterior.append(Case(chance, inner, Gaussian(value.level, [size for size, _ in rest])))
    factor = scalars.reciprocal(total(case.chance for case in posterior))
    return [case._replace(chance=case.chance * factor) for case in posterior]


def _density(spread: Matrix, distance: Scalar) -> Scalar:
    """Of a normal law on its own support, but for the power of 2 pi."""
    found = squares(spread)
    vectors = [vector for _, vector in found]
    volume = (
        prod(size for size, _ in found) * m.det(m.multiply(vectors, m.transpose(vectors))) if found else ONE
    )
    return scalars.exp(distance * -HALF) * scalars.power(volume, -HALF)


def average(found: list[Case], values: Iterable[Matrix]) -> Matrix:
    """The mean of what has these values in these cases."""
    means = [m.mapped(case.draws.mean, each) for case, each in zip(found, values, strict=True)]
    if len(found) == 1:
        return means[0]
    chances = [[case.chance for case in found]]
    return m.reshaped(m.multiply(chances, [m.entries(each) for each in means])[0], len(means[0][0]))


def covariance(found: list[Case], a: list[Matrix], b: list[Matrix]) -> Matrix:
    left = _centred(found, a)
    right = left if b is a else _centred(found, b)
    if not any(case.draws.variances for case in found):
        weighted = [[case.chance * x for x in row] for case, row in zip(found, left, strict=True)]
        return m.multiply(m.transpose(weighted), right)
    return average(
        found, [case.draws.mean_outer(x, y) for case, x, y in zip(found, left, right, strict=True)]
    )


def _centred(found: list[Case], values: list[Matrix]) -> Matrix:
    mean = average(found, values)
    return [m.entries(m.subtract(each, mean)) for each in values]


def moment(value: Evaluator, expr: t.Moment) -> Matrix:
    value.shape(expr)
    found = cases(value, expr.arguments, expr.given)
    values = [[case.value(argument) for case in found] for argument in expr.arguments]
    return average(found, values[0]) if expr.kind == "E" else covariance(found, values[0], values[-1])


def realisations(value: Evaluator, nodes: Sequence[t.Node], *, plain: bool = False) -> Iterator[Evaluator]:
    """Evaluators in which the random names have happened: every finite outcome, with fresh normal draws.

    A draw has twelve random digits, so it does not land on an event of probability zero. `plain` draws
    are small whole numbers, which may: they are only for showing.
    """
    joint, chance = _Joint(value, nodes), Random(repr(value.instance.sizes))
    if not joint.normal and not joint.finite:
        yield value
        return
    for _, outcome in joint.outcomes():
        for reach in (1, fmpq(1, 50), 50) if joint.normal and not joint.finite else (1,):
            draws = [
                fmpq(chance.randint(-1, 2))
                if plain
                else fmpq(chance.randint(-(10**12), 10**12), 10**12) * reach * 3
                for _ in joint.variances
            ]
            yield value.binding({**outcome, **joint.normal_values(draws)})
