"""Matrices `a (I - P) + b P` with `P` idempotent. A function of one acts on `a` and `b` alone."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from derivations.kernel import matrices as m
from derivations.kernel.matrices import Poly
from derivations.kernel.scalars import NOUGHT, Scalar
from derivations.prover import words
from derivations.prover.simplifier import Simplifier

MOST_TERMS = 8


class Spectrum(NamedTuple):
    off: Poly
    on: Poly
    projector: Poly

    @property
    def complement(self) -> Poly:
        return m.identity(self.projector.shape.rows) - self.projector

    def mapped(self, function: Callable[[Poly], Poly]) -> Poly:
        return function(self.off) * self.complement + function(self.on) * self.projector


def spectral(search: Simplifier, matrix: Poly) -> Spectrum | None:
    if matrix.shape.is_scalar or len(matrix.terms) > MOST_TERMS:
        return None
    off = Poly.of(matrix.terms.get((), NOUGHT))
    rest = matrix - off * m.identity(matrix.shape.rows)
    if not rest:
        return Spectrum(off, off, rest)
    # Without the common coefficient, which may be zero.
    bare = rest * words.lead(rest)[1] ** -1
    if all(
        search.can_divide(Scalar.of(each)) for factor in bare.terms.values() for each in factor.denominators
    ):
        scale = words.ratio(search.simplify(bare * bare), bare)
        if scale and search.can_divide(scale):
            return Spectrum(off, off + Poly.of(scale * words.lead(rest)[1]), bare * scale**-1)
    return None
