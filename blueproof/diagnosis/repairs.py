"""Search the edits of a wrong step for those that make it hold, the smallest first.

Edits come in rounds, from likely to far-fetched, and the search ends with the first round that repairs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from flint import ctx

from blueproof.diagnosis import edits
from blueproof.diagnosis import sites as s
from blueproof.diagnosis.edits import Edit
from blueproof.diagnosis.fitting import NEW_TERMS, Fitter
from blueproof.diagnosis.sketch import BITS, Budget, Sketch, difference, is_zero
from blueproof.diagnosis.spelling import flat
from blueproof.diagnosis.suspect import Suspect
from derivations.syntax import tree as t
from derivations.syntax.analysis import sides
from derivations.syntax.claims import Goal
from derivations.syntax.printing import text
from derivations.syntax.sizes import UNSHAPED
from numeric.evaluator import Instance
from numeric.judging import Judge
from numeric.moments import realisations
from numeric.outcomes import NoValue, Truth

MOST_REPAIRS = 3
# In units of one edit screened by a sketch.
WORK, WORK_OF_JUDGING, WORK_OF_FULL_CHECK = 5000, 12, 300
MULTIPLICATIONS_PER_EDIT = 100
WORK_OF_LEFT = 900  # in one round: a left side is seldom at fault, and often costly to evaluate
MARGIN = 1  # how much more than the best a repair may cost and still be worth reading


class Repair(NamedTuple):
    relation: t.Relation
    is_left: bool
    edits: tuple[Edit, ...]

    @property
    def cost(self) -> int:
        return sum(edit.cost for edit in self.edits) + self.is_left

    @property
    def kind(self) -> str:
        return " and ".join(dict.fromkeys(edit.kind for edit in self.edits))


@dataclass
class Side:
    """A part of the relation that may be edited. If it should equal a `target`, sketches can screen it."""

    search: Search
    root: t.Expr
    is_left: bool
    target: t.Expr | None

    def relation(self, new: t.Expr) -> t.Relation:
        return s.changed(self.search.suspect.relation, lambda old: new if old is self.root else old)

    @cached_property
    def sketches(self) -> list[Sketch]:
        if (target := self.target) is None:
            return []
        return [sketch for sketch in self.search.sketches if sketch(target) is not None]

    @cached_property
    def fitter(self) -> Fitter | None:
        return (
            Fitter(self.target, self.sketches, self.search.words) if self.target and self.sketches else None
        )

    def conforms(self, root: t.Expr) -> bool:
        return isinstance(self.search.suspect.step.goal, Goal) and root is self.root

    def passes(self, new: t.Expr) -> bool:
        if self.target is None:
            return self.search.is_plausible(self.relation(new))
        first, *others = self.sketches
        if not is_zero(difference(first(new), first(self.target))):
            return False
        gaps = (difference(sketch(new), sketch(self.target)) for sketch in others)
        return all(gap is None or is_zero(gap) for gap in gaps)

    def rearranged(self) -> Iterator[tuple[Edit, ...]]:
        found = edits.rearrangements(self.root)
        # Dropping enough, or a minus in front, makes almost any inequality true and any two things independent.
        return zip(
            it
            for it in found
            if self.target or not ((it.kind.startswith("drop") and it.cost > 1) or _is_overall(it))
        )

    def extended(self) -> Iterator[tuple[Edit, ...]]:
        root, words = self.root, self.search.words
        if self.fitter:
            yield from zip(self.fitter.coefficients(root))
        elif isinstance(self.search.suspect.relation, t.Distributed):
            places = (site for site in s.sites(root) if site.is_term)
            yield from zip(edit for site in places for edit in edits.rescalings(site, words))
        else:
            # Any inequality can be made true by a large enough factor or term, which tells its author nothing.
            return
        yield from zip(edits.everywhere(root, words))
        yield from zip(edits.additions(root, words, conforms=self.conforms(root)))

    def with_new_term(self) -> Iterator[tuple[Edit, ...]]:
        if self.fitter:
            yield from zip(edits.extra_terms(self.root, self.search.words))
            yield from zip(self.fitter.new_terms(self.root))

    def twice(self) -> Iterator[tuple[Edit, ...]]:
        if not self.fitter:
            return
        words = self.search.words
        firsts = [*edits.rearrangements(self.root), *edits.everywhere(self.root, words)]
        results = [(edit, edit.result) for edit in sorted(firsts, key=lambda it: it.cost) if edit.cost <= 2]
        for first, root in results:
            yield from ((first, it) for it in self.fitter.coefficients(root, guessing=False))
            yield from ((first, it) for it in edits.rearrangements(root) if first.cost + it.cost <= 3)
        for first, root in results:
            root = s.with_shapes(root)
            conforms = self.target is not None and root.shape == self.target.shape
            yield from ((first, it) for it in edits.additions(root, words, conforms=conforms) if it.cost <= 3)


Round = Callable[[Side], Iterable[tuple[Edit, ...]]]
# Each round lists what it tries on the right, and on the left.
ROUNDS: tuple[tuple[tuple[Round, ...], tuple[Round, ...]], ...] = (
    ((Side.rearranged, Side.extended), (Side.rearranged,)),
    ((Side.with_new_term,), (Side.extended,)),
    ((Side.twice,), ()),
    ((), (Side.with_new_term, Side.twice)),
)


class Search:
    def __init__(self, suspect: Suspect) -> None:
        self.suspect, self.words = suspect, suspect.words
        self.arithmetic = suspect.judge.examiner.arithmetic
        self.budget = Budget(WORK)
        self.has_copied = False
        self.tried = {text(suspect.relation)}
        with ctx.workprec(self.arithmetic.bits):
            self.instances = suspect.instances
            self.sketches = [sketch for each in self.instances for sketch in self._sketch(each)]

    def _sketch(self, instance: Instance) -> Iterator[Sketch]:
        laws = self.suspect.scope.context.laws
        random = [it.symbol for it in self.suspect.scope.context.declarations if it.symbol.name in laws]
        try:
            yield Sketch(next(realisations(instance.evaluator(self.arithmetic), random)), self.budget)
        except NoValue:
            return

    def run(self) -> list[Repair]:
        with ctx.workprec(BITS):
            editable = [side for side in self._sides() if side.target is None or side.sketches]
            for rights, lefts in ROUNDS if self.instances else ():
                plan = [(side, each) for side in editable for each in (lefts if side.is_left else rights)]
                if found := self._checked(chain.from_iterable(self._screened(*it) for it in plan)):
                    return found
                if self.has_copied:
                    # The slip is plain, and its only repair says nothing. A far-fetched one would mislead.
                    break
        return []

    def _sides(self) -> Iterator[Side]:
        relation = self.suspect.relation
        left, *rights = sides(relation)
        targets: list[t.Expr | None] = [None] * len(rights)
        match relation:
            case t.Compare(_, "="):
                targets = [left]
            case t.Distributed(_, "N" | "chi2" as family, parameters, given):
                # A law's parameters are moments, so they can be screened and solved for like a side.
                moments = (t.Moment("E", (left,), given), t.Moment("Var", (left,), given))
                rights, targets = [*parameters], [*map(s.with_shapes, moments)][: 1 + (family == "N")]
        for right, target in zip(rights, targets, strict=True):
            yield Side(self, right, False, target)
        # Further down a chain, the left side is known to follow from the line above.
        if self.suspect.chain[0] is self.suspect.ruling:
            is_equation = isinstance(relation, t.Compare) and relation.operator == "="
            yield Side(self, left, True, rights[0] if is_equation else None)

    def _screened(self, side: Side, each: Round) -> Iterator[Repair]:
        floor = self.budget.left - WORK_OF_LEFT if side.is_left else 0
        for made in each(side):
            if not self.budget.spend() or self.budget.left < floor:
                return
            if side.passes(new := made[-1].result):
                repair = Repair(side.relation(new), side.is_left, made)
                if not self._is_copy(side, repair, new) and not _is_hollow(side, repair, new):
                    yield repair

    def _is_copy(self, side: Side, repair: Repair, new: t.Expr) -> bool:
        """A copy of the other side is no repair. Nor is a new term that merely writes out another line."""
        if not isinstance(self.suspect.relation, t.Compare):
            return False
        other = sides(self.suspect.relation)[side.is_left]
        if flat(new) == flat(other):
            self.has_copied |= repair.cost <= 3
            return True
        if repair.edits[0].kind not in NEW_TERMS:
            return False
        copies = {flat(it) for it in (t.unfolded(other), *self.suspect.lines)}
        added = (s.unsigned(it) for it in s.terms(new) if it not in s.terms(side.root))
        return flat(new) in copies or any(
            flat(site.node) == flat(other) for it in added for site in s.sites(it)
        )

    def is_plausible(self, relation: t.Relation) -> bool:
        """The slow screen, for any relation: true at the instances so far, and defined at the counterexample."""
        if (goal := self.suspect.goal(relation)) is None:
            self.budget.spend(3)
            return False
        judge, found = Judge(goal, self.arithmetic), self.suspect.ruling.counterexample
        for instance in [*([found.instance] if found else []), *self.instances]:
            self.budget.spend(WORK_OF_JUDGING + judge.work(instance.sizes) // MULTIPLICATIONS_PER_EDIT)
            if judge.judge(instance).truth is Truth.FALSE:
                return False
        return True

    def _checked(self, screened: Iterable[Repair]) -> list[Repair]:
        found: list[Repair] = []
        for repair in sorted(screened, key=lambda it: (it.cost, _length(it))):
            if len(found) == MOST_REPAIRS or (found and repair.cost > found[0].cost + MARGIN):
                break
            if any(_outshines(it, repair) for it in found) or (key := text(repair.relation)) in self.tried:
                continue
            self.tried.add(key)
            if (goal := self.suspect.goal(repair.relation)) and self._answers_counterexample(goal):
                # The last checks are worth finishing even when the screening has spent the budget.
                if self.budget.left < -MOST_REPAIRS * WORK_OF_FULL_CHECK:
                    break
                self.budget.spend(WORK_OF_FULL_CHECK)
                found += [repair] * self.suspect.is_mended_by(goal)
        return found

    def _answers_counterexample(self, goal: Goal) -> bool:
        found = self.suspect.ruling.counterexample
        if found is None:
            return True
        truth = Judge(goal, self.arithmetic).judge(found.instance).truth
        # An edit that only leaves the counterexample undefined has hidden the fault, not mended it.
        return truth is not Truth.FALSE and (truth is not None or not self._holds_in_general)

    @cached_property
    def _holds_in_general(self) -> bool:
        goal = self.suspect.step.goal
        assert isinstance(goal, Goal)
        return Judge(goal, self.arithmetic).judge(self.instances[0]).truth is not Truth.FALSE


def _outshines(better: Repair, repair: Repair) -> bool:
    """Whether, beside the first, the second is not worth reading."""
    if better.is_left != repair.is_left:
        return (
            repair.is_left and _is_overall(repair.edits[0]) and not s.operands(repair.edits[0].site.node)[1:]
        )
    is_variant = better.kind == repair.kind and better.cost < repair.cost
    return repair.is_left or is_variant or _length(better) < _length(repair)


def _is_overall(edit: Edit) -> bool:
    """Whether it wraps or replaces a whole side."""
    return edit.site.above is None and (
        not s.operands(edit.site.node) or edit.site.node in s.operands(edit.new)
    )


def _is_hollow(side: Side, repair: Repair, new: t.Expr) -> bool:
    """Whether it holds only since it changes the subject, or makes a part of the side cancel to zero."""
    if side.is_left and not s.operands(side.root) and repair.cost > 2:
        return True
    if repair.cost == 1 or not side.sketches:
        return False
    sums = (site.node for site in s.sites(new)[1:] if isinstance(site.node, t.Sum))
    return any(it.shape == UNSHAPED and is_zero(side.sketches[0](it)) for it in sums)


def _length(repair: Repair) -> int:
    return sum(map(s.length, sides(repair.relation)))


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
