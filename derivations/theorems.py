"""A theorem of the library, as an object to read, typeset or hand to SymPy."""

from __future__ import annotations

from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from derivations import library
from derivations.syntax import printing
from derivations.syntax import tree as t
from derivations.syntax.analysis import sides
from derivations.syntax.claims import Claim, Context, Goal, Step


@dataclass(frozen=True)
class Theorem:
    """The statement is the relation between the ends of the chain; of several conclusions, the first."""

    label: str
    title: str
    meaning: str = field(repr=False)
    source: str = field(repr=False)
    claim: Claim = field(repr=False)

    @property
    def goals(self) -> tuple[Goal, ...]:
        """All that it asserts: each step, then the ends."""
        return self.claim.goals

    @property
    def statement(self) -> Goal:
        """Raises `ValueError` for a mistake whose shapes do not conform, since that states nothing."""
        goal = self._conclusion.goal
        if not isinstance(goal, Goal):
            raise ValueError(f"`{self.label}` is a mistake that has no meaning: {goal}")
        return goal

    @property
    def _conclusion(self) -> Step:
        steps = self.claim.ends or self.claim.steps
        return next((step for step in steps if not isinstance(step.goal, Goal)), steps[0])

    @property
    def _shown(self) -> tuple[Context, t.Relation]:
        """What has no meaning can still be shown, as it was written."""
        step, scope = self._conclusion, self.claim.scope
        if isinstance(step.goal, Goal):
            return step.goal.context, step.goal.relation
        assert scope
        return scope.context, step.written

    @property
    def assumptions(self) -> tuple[t.Relation, ...]:
        return self._shown[0].hypotheses

    @property
    def lhs(self) -> t.Expr:
        return sides(self._shown[1])[0]

    @property
    def rhs(self) -> t.Expr:
        relation = self._shown[1]
        if not isinstance(relation, t.Compare):
            raise AttributeError(f"`{relation}` has no right side")
        return relation.right

    @property
    def latex(self) -> str:
        return printing.latex(self._shown[1])

    def to_sympy(self) -> Any:
        """The statement with its definitions expanded and nothing evaluated: an `Eq`, for an equation."""
        from derivations.syntax.to_sympy import to_sympy

        return to_sympy(self.statement.relation, self.statement.context)

    def _repr_html_(self) -> str:
        from html import escape

        from derivations.syntax.mathml import mathml

        heading = f"<strong>{'A mistake: ' * self.claim.is_mistake}{escape(self.title)}</strong>"
        given = ", ".join(mathml(printing.latex(each)) for each in self.assumptions)
        lines = [f"{heading} (<code>{escape(self.label)}</code>)", given and f"Given {given}:"]
        lines += [mathml(self.latex), escape(self.meaning)]
        return "".join(f"<p>{line}</p>" for line in lines if line)

    def __str__(self) -> str:
        context, relation = self._shown
        declared = (each for each in context.declarations if not printing.is_unstated(each.symbol))
        used = t.walk(*context.assumptions, relation)
        lines = [
            *map(printing.let_line, declared),
            *dict.fromkeys(_definition(each) for each in used if isinstance(each, t.Named)),
            *(f"assume {name} = {size}" for name, size in context.aliases),
            *(f"assume {assumption}" for assumption in context.assumptions),
            f"{'mistake' if self.claim.is_mistake else 'claim'} {self.label}: {relation}",
        ]
        return "\n".join(lines)


def _definition(use: t.Named) -> str:
    if use.arguments and isinstance(use.body, t.At):
        return f"define {use.name}({', '.join(map(str, use.body.variables))}) = {use.body.operand}"
    return f"define {use.name} = {use.body}"


def find(name: str) -> Theorem:
    labels = library.labels()
    matches = [name] if name in labels else [label for label in labels if label.endswith(f".{name}")]
    if len(matches) != 1:
        near = matches or get_close_matches(name, labels, cutoff=0.4)
        problem = "several theorems end in" if matches else "there is no theorem"
        raise KeyError(f"{problem} `{name}`" + (f": did you mean {' or '.join(near)}?" if near else ""))
    [script] = library.scripts(lambda label: label in matches)
    [claim] = (claim for claim in script.claims if claim.label in matches)
    return Theorem(claim.label, claim.title, claim.meaning, claim.source, claim)
