"""Check an identity between SymPy expressions."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from blueproof.api import check
from blueproof.results import ClaimResult
from derivations.syntax.from_sympy import from_sympy


def verify(lhs: Any, rhs: Any, assume: Iterable[Any] = (), **options: Any) -> ClaimResult:
    """Whether `lhs = rhs` for all sizes and all real values that meet the assumptions.

    An assumption is an `Eq`, an inequality or a predicate such as `Q.symmetric(A)`. The options are those of
    `check`. SymPy simplifies as it builds, so what is checked is what it has left of each side.

    >>> from sympy import MatrixSymbol, Q, Symbol
    >>> A = MatrixSymbol("A", Symbol("n"), Symbol("n"))
    >>> verify(A.T * A, A**2).verdict, verify(A.T * A, A**2, assume=[Q.symmetric(A)]).verdict
    ('refuted', 'proved')
    """
    text, conditions = from_sympy(lhs, rhs, assume)
    [result] = check(text, **options).claims
    return replace(result, conditions=[*conditions, *result.conditions])
