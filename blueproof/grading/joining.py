"""What a set of steps adds up to, however they are ordered, turned round or spread over chains."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from blueproof.grading.forms import Form, Gist, Term, combined, ratio

MOST_SCATTERED = 3  # inequalities that are added up although they do not follow each other
MOST_ORDERS = 40


class Joined:
    """Equations are kept in echelon form, so a chain arrives just when its ends reduce to the same form."""

    def __init__(self) -> None:
        self.equations: list[tuple[Term, Form]] = []
        self.others: list[Gist] = []

    def add(self, step: Gist) -> None:
        if step.kind != "=":
            self.others.append(step)
        elif rest := self.reduced(step.parts[0]):
            pivot = max(rest)
            self.equations.append((pivot, combined([(1 / rest[pivot], rest)])))

    def reduced(self, value: Form) -> Form:
        for pivot, equation in self.equations:
            if pivot in value:
                value = combined([(1, value), (-value[pivot], equation)])
        return value

    def gives(self, wanted: Gist) -> bool:
        parts = tuple(map(self.reduced, wanted.parts))
        if wanted.kind in ("=", ">=") and not parts[0]:
            return True
        if wanted.kind not in (">=", ">"):
            alike = (each for each in self.others if each.kind == wanted.kind)
            return any(tuple(map(self.reduced, each.parts)) == parts for each in alike)
        return any(
            ratio(combined((1, each.parts[0]) for each in run), parts[0]) > 0
            for run in self._runs()
            if wanted.kind == ">=" or any(each.kind == ">" for each in run)
        )

    def _runs(self) -> Iterator[tuple[Gist, ...]]:
        stated = (each for each in self.others if each.kind in (">=", ">"))
        orders = tuple(Gist(each.kind, (self.reduced(each.parts[0]),)) for each in stated)[:MOST_ORDERS]
        yield from (orders[start:end] for start, end in combinations(range(len(orders) + 1), 2))
        for count in range(2, MOST_SCATTERED + 1):
            yield from combinations(orders, count)
