"""What is claimed, and why it is true: the language, the library, the prover and its kernel."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from derivations.theorems import Theorem

__all__ = ["theorem"]


def theorem(name: str) -> Theorem:
    """The library's theorem with this label, or whose label ends in it.

    >>> best = theorem("1.4.16")
    >>> best.label
    'amemiya.1.4.16'
    >>> print(best.lhs)
    C'C - R (R'X'X R)^-1 R'
    """
    from derivations.theorems import find

    return find(name)
