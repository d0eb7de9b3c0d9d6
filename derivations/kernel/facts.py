"""What the kernel can know.

A fact holds for all sizes and values that the goal allows, for every value of the generic atoms, for almost
every random outcome, and for every small enough value of `EPSILON`.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

from derivations.kernel.matrices import Poly, trace
from derivations.kernel.scalars import of_size, variable
from derivations.syntax.sizes import ONE, Size

EPSILON = variable("small", 0)

Kind = Literal[
    "zero",
    "nonnegative",  # symmetric and positive semidefinite
    "positive",  # symmetric and positive definite
    "injective",  # of full column rank: invertible if square, nonzero if a scalar or a column
    "upper triangular",
    "exists",  # of a limit or an argmin
    "independent",
    "N",  # the subject, its mean, its variance, and then what is given
    "chi2",
    "t",
    "F",
]


class Fact(NamedTuple):
    kind: Kind
    args: tuple[Poly, ...]

    @property
    def subject(self) -> Poly:
        return self.args[0]

    @property
    def is_evident(self) -> bool:
        """0 is zero, and a positive multiple of an identity is definite."""
        terms = self.args[0].terms
        if not terms:
            return self.kind == "zero" or (self.kind == "nonnegative" and self.subject.shape.is_square)
        number = terms[()].number if len(terms) == 1 and () in terms else None
        return number is not None and (
            self.kind in ("injective", "upper triangular")
            or (self.kind in ("nonnegative", "positive") and number > 0)
        )


def zero(subject: Poly) -> Fact:
    return Fact("zero", (subject,))


def nonnegative(subject: Poly) -> Fact:
    return Fact("nonnegative", (subject,))


def positive(subject: Poly) -> Fact:
    return Fact("positive", (subject,))


def injective(subject: Poly) -> Fact:
    return Fact("injective", (subject,))


def nonzero(subject: Poly) -> Fact:
    if ONE in subject.shape:
        return injective(subject if subject.shape.cols is ONE else subject.T)
    return positive(trace(subject.T * subject))


def at_least_zero(size: Size) -> Fact:
    return nonnegative(Poly.of(of_size(size)))
