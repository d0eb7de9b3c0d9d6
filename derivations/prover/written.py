"""How the author wrote each value. Expanding hides that `Z'WZ` is a square; the tree still shows it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from derivations.kernel.matrices import Poly
from derivations.kernel.problem import Problem
from derivations.syntax import tree as t


@lru_cache(4)
def _forms(problem: Problem) -> dict[tuple[Poly, str], list[list[Poly]]]:
    forms: dict[tuple[Poly, str], list[list[Poly]]] = {}
    for lowering in problem.lowering.family:
        for node, (value, _) in lowering.values.items():
            if isinstance(node, t.Sum | t.Product | t.Call) and len(value.terms) + len(value.atoms) > 1:
                kind = node.function if isinstance(node, t.Call) else type(node).__name__
                forms.setdefault((value, kind), []).append(
                    [lowering.values[each][0] for each in node.children]
                )
    return forms


def written(problem: Problem, value: Poly, kind: str) -> list[list[Poly]]:
    """The operands of each `Sum`, `Product` or named function that has this value."""
    return _forms(problem).get((value, kind), [])


def all_written(problem: Problem, kind: str) -> Iterator[tuple[Poly, list[Poly]]]:
    for (value, each), forms in _forms(problem).items():
        if each == kind:
            yield from ((value, operands) for operands in forms)
