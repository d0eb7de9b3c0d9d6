"""What an examination of a goal reports."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING, Literal

from derivations.syntax.tree import Expr

if TYPE_CHECKING:
    from numeric.evaluator import Instance

Rows = list[list[str]]
Status = Literal["holds", "fails", "no instance", "unknown"]


@dataclass(frozen=True)
class Counterexample:
    """Values that satisfy every assumption and break the goal for certain.

    Entries are exact fractions, or decimals where a value is irrational. `values` holds the names that
    are not random. `show` gives any expression's value, or None where it has none; for a random
    expression that is its value at `outcome`.
    """

    sizes: dict[str, int]
    values: dict[str, Rows]
    distributions: dict[str, str]
    outcome: dict[str, Rows]
    show: Callable[[Expr], Rows | None] = field(repr=False, compare=False)
    instance: Instance = field(repr=False, compare=False)


@dataclass(frozen=True)
class Finding:
    """The residual is a `Decimal` because at 1,000 digits it is too small for a float."""

    status: Status
    message: str = ""
    instances: int = 0
    max_residual: Decimal | None = None
    method: str = ""
    counterexample: Counterexample | None = None

    @property
    def holds(self) -> bool:
        return self.status == "holds"
