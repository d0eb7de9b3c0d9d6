"""Search the edits of a wrong step for those that make it hold, the smallest first.

Edits come in rounds, from likely to far-fetched, and the search ends with the first round that repairs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from math import inf
from typing import NamedTuple

from flint import ctx

from blueproof.diagnosis.edits import Edit
from blueproof.diagnosis.proposing import Side, editable_sides
from blueproof.diagnosis.ranking import Repair, is_hollow, outshines
from blueproof.diagnosis.screening import Screen
from blueproof.diagnosis.sketch import BITS
from blueproof.diagnosis.spelling import flat
from blueproof.diagnosis.suspect import Suspect
from derivations.syntax import tree as t
from derivations.syntax.analysis import sides

MOST_REPAIRS, MOST_CHECKS = 3, 6
WORK_OF_LEFT = 900  # in one round: a left side is seldom at fault, and often costly to evaluate
PLAIN_COPY = 3  # the most that an edit may cost, for it to be the evident slip
MARGIN = 1  # how much more than the best a repair may cost and still be worth reading


class Round(NamedTuple):
    """What to try on the right and on the left. The search ends here if a repair costs at most `enough`."""

    right: Callable[[Side], Iterable[tuple[Edit, ...]]] | None
    left: Callable[[Side], Iterable[tuple[Edit, ...]]] | None
    enough: float = inf


ROUNDS = (
    Round(Side.rearranged, Side.rearranged, enough=1),
    Round(Side.extended, None),
    Round(None, Side.extended, enough=4),
    Round(Side.with_new_term, None, enough=7),
    Round(Side.rearranged_twice, None),
    Round(Side.rearranged_and_extended, None),
    Round(None, Side.with_new_term),
    Round(None, Side.rearranged_twice),
    Round(None, Side.rearranged_and_extended),
)


class Search:
    def __init__(self, suspect: Suspect) -> None:
        self.suspect, self.screen = suspect, Screen(suspect)
        self.copy: Repair | None = None
        self.tried: set[tuple[bool, str]] = set()
        self.checks = 0

    def run(self) -> tuple[list[Repair], Repair | None]:
        """The repairs, and any plain edit that copies the other side. Costlier ones only disguise a copy."""
        screened: list[Repair] = []
        with ctx.workprec(BITS):
            editable = [side for side in editable_sides(self.screen) if side.target is None or side.sketches]
            for each in ROUNDS if self.screen.instances else ():
                for side in editable:
                    if propose := each.left if side.is_left else each.right:
                        screened += self._screened(side, propose(side))
                if any(it.cost <= each.enough for it in screened):
                    if (found := self._checked(screened)) or self.copy:
                        return found, self.copy
                    screened = []
            return self._checked(screened), self.copy

    def _screened(self, side: Side, proposals: Iterable[tuple[Edit, ...]]) -> Iterator[Repair]:
        floor = self.screen.budget.left - WORK_OF_LEFT if side.is_left else 0
        for made in proposals:
            if not self.screen.budget.spend() or self.screen.budget.left < floor:
                return
            if side.passes(new := made[-1].result):
                yield Repair(side, new, made)

    def _checked(self, screened: Iterable[Repair]) -> list[Repair]:
        found: list[Repair] = []
        for repair in sorted(screened, key=lambda it: (it.cost, it.growth)):
            if len(found) == MOST_REPAIRS or self.checks == MOST_CHECKS:
                break
            if (found and repair.cost > found[0].cost + MARGIN) or (
                self.copy and repair.cost > self.copy.cost
            ):
                break
            if (
                any(outshines(it, repair) for it in found)
                or (key := (repair.is_left, flat(repair.new))) in self.tried
            ):
                continue
            if self._is_other_side(repair):
                self.copy = self.copy or (repair if repair.cost <= PLAIN_COPY else None)
                continue
            self.tried.add(key)
            goal = None if is_hollow(repair, self.suspect.lines) else self.suspect.goal(repair.relation)
            if goal and self.screen.answers_counterexample(goal):
                self.checks += 1
                found += [repair] * self.suspect.is_mended_by(goal)
        # The right side is what the step asserts, so it is the likelier place.
        return sorted(found, key=lambda it: it.is_left)

    def _is_other_side(self, repair: Repair) -> bool:
        relation = self.suspect.relation
        return isinstance(relation, t.Compare) and flat(repair.new) == flat(sides(relation)[repair.is_left])


def other_signs(suspect: Suspect) -> Iterator[t.Relation]:
    """An order that holds the other way round, or only without strictness."""
    relation = suspect.relation
    if isinstance(relation, t.Compare):
        for operator in _OTHER_SIGNS.get(relation.operator, ()):
            if (goal := suspect.goal(replace(relation, operator=operator))) and suspect.is_mended_by(goal):
                yield goal.relation
                return


_OTHER_SIGNS: dict[t.Operator, tuple[t.Operator, ...]] = {
    ">": (">=", "<", "<="),
    "<": ("<=", ">", ">="),
    ">=": ("<=",),
    "<=": (">=",),
}
