"""Means of polynomials in independent normal draws, and of their powers and exponentials."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby
from math import prod
from typing import NamedTuple

from numeric import matrices as m
from numeric import polynomials, scalars
from numeric.definite import is_positive
from numeric.matrices import Matrix
from numeric.outcomes import Nonexistent, Truth, Unsure, certainly
from numeric.polynomials import Formula, Polynomial, Term
from numeric.scalars import HALF, ONE, ZERO, Scalar, total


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
        weighted = [
            [x if x is ZERO else x * size for x, size in zip(row, self.variances, strict=True)] for row in a
        ]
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

    def _tilted_mean(self, factor: Scalar, exponent: Scalar) -> Scalar:
        """A normal density times `exp(c + b'z + z'Az)` is a multiple of another normal density."""
        constant, slope, form = self.parts(exponent)
        if m.is_zero(form) is Truth.TRUE:
            centre = [x * size for x, size in zip(slope, self.variances, strict=True)]
            return scalars.exp(constant + m.dot(slope, centre) * HALF) * self._polynomial_mean(factor, centre)
        if polynomials.degree(factor, self.level) or certainly(scalars.vanishes(factor)):
            raise Unsure("this moment has no closed form here")
        precision = m.subtract(m.diagonal(list(map(scalars.reciprocal, self.variances))), m.scale(2, form))
        if not certainly(is_positive(precision, strictly=True)):
            raise Nonexistent("the moment does not exist")
        [[gain]] = m.product([slope], m.inverse(precision), m.column(slope))
        volume = m.det(precision) * prod(self.variances)
        return factor * scalars.exp(constant + gain * HALF) * scalars.power(volume, -HALF)

    def _term_mean(self, term: Term) -> Scalar:
        factor, base, exponent = term
        if base is None:
            return self._polynomial_mean(factor)
        if exponent is None:
            return self._tilted_mean(factor, base)
        law = self.as_chi_square(base)
        if law is None or certainly(scalars.vanishes(factor)):
            raise Unsure("this moment has no closed form here")
        # The length of a normal vector is independent of its direction. So a factor on the base's own draws
        # only adds half its degree to the degrees of freedom.
        order, span = 0, self.directions([base])
        if not self.are_apart(factor, base):
            [order, *others] = {len(key) for key in polynomials.terms(factor, self.level)}
            if others or m.rank(span + self.directions([factor])) > m.rank(span):
                raise Unsure("this moment has no closed form here")
        multiple, half = law[0], (law[1] + order) * HALF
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
