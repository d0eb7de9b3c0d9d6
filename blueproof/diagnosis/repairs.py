"""Search the edits of a wrong step for those that make it hold, the smallest first.

Edits come in rounds, from likely to far-fetched, and the search ends with the first round that repairs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import NamedTuple

from flint import ctx

from blueproof.diagnosis import edits, repeating
from blueproof.diagnosis import sites as s
from blueproof.diagnosis.edits import Edit
from blueproof.diagnosis.fitting import NEW_TERMS, Fitter
from blueproof.diagnosis.sketch import BITS, Budget, Sketch, difference, is_zero
from blueproof.diagnosis.spelling import flat
from blueproof.diagnosis.suspect import Suspect
from derivations.syntax import tree as t
from derivations.syntax.analysis import sides
from derivations.syntax.claims import Goal
from derivations.syntax.sizes import UNSHAPED
from numeric.evaluator import Instance
from numeric.judging import Judge
from numeric.moments import realisations
from numeric.outcomes import NoValue, Truth

MOST_REPAIRS, MOST_CHECKS = 3, 6
# In units of one edit screened by a sketch.
WORK, WORK_OF_JUDGING = 4000, 12
MULTIPLICATIONS_PER_EDIT = 400
WORK_OF_LEFT = 900  # in one round: a left side is seldom at fault, and often costly to evaluate
PLAIN_COPY = 3  # the most that an edit may cost, for it to be the evident slip
MARGIN = 1  # how much more than the best a repair may cost and still be worth reading


class Repair(NamedTuple):
    side: Side
    new: t.Expr
    edits: tuple[Edit, ...]

    @property
    def relation(self) -> t.Relation:
        return self.side.relation(self.new)

    @property
    def is_left(self) -> bool:
        return self.side.is_left

    @property
    def cost(self) -> int:
        return sum(edit.cost for edit in self.edits) + self.is_left

    @property
    def growth(self) -> int:
        return s.length(self.new) - s.length(self.side.root)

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
        return zip(found if self.target else filter(_is_telling, found))

    def extended(self) -> Iterator[tuple[Edit, ...]]:
        root, words = self.root, self.search.words
        if self.fitter:
            yield from zip(self.fitter.coefficients(root))
            yield from zip((*repeating.everywhere(root, words), *repeating.exchanges(root)))
            if self.conforms(root):
                yield from zip(repeating.symmetrisings(root))
                yield from zip(edits.extra_terms(root, words, inside_products=False))
            yield from zip(edits.additions(root, words, conforms=self.conforms(root)))
        # A large enough factor or term makes any inequality true, so only a law gets more without a target.
        elif isinstance(law := self.search.suspect.relation, t.Distributed):
            yield from zip(self._standardised(law) if self.is_left else self._other_degrees())

    def _standardised(self, law: t.Distributed) -> Iterator[Edit]:
        site, words = s.Site(self.root), self.search.words
        for degrees in law.parameters if law.family != "N" else ():
            yield edits.edit(edits.COEFFICIENT, 2, site, s.scaled(self.root, Fraction(1), (), [degrees]))
            yield edits.edit(edits.COEFFICIENT, 2, site, s.scaled(self.root, Fraction(1), [degrees]))
        for divisor in (it for it in s.sites(self.root) if it.is_divisor):
            yield from (it for it in edits.powers(divisor, words, True) if "sqrt" in it.kind or it.cost < 3)
        yield from edits.rescalings(site, words)

    def _other_degrees(self) -> Iterator[Edit]:
        words = self.search.words
        found = [it for site in s.sites(self.root) for it in edits.renamings(site, words, True)]
        found += edits.extra_terms(self.root, words, inside_products=False)
        return (it for it in found if not it.new.free)

    def with_new_term(self) -> Iterator[tuple[Edit, ...]]:
        if self.fitter:
            yield from zip(edits.extra_terms(self.root, self.search.words, inside_products=True))
            yield from zip(() if self.is_left else self.fitter.new_terms(self.root))

    def twice(self) -> Iterator[tuple[Edit, ...]]:
        # Two edits of a left side that conforms are likelier to change the subject than to find a slip.
        if not self.fitter or (self.is_left and self.root.shape != UNSHAPED):
            return
        words = self.search.words
        firsts = [*edits.rearrangements(self.root), *repeating.everywhere(self.root, words)]
        results = [(edit, edit.result) for edit in sorted(firsts, key=lambda it: it.cost) if edit.cost <= 2]
        for first, root in results:
            yield from ((first, it) for it in self.fitter.coefficients(root, guessing=False) if it.cost <= 4)
            yield from ((first, it) for it in edits.rearrangements(root) if first.cost + it.cost <= 3)
        for first, root in results:
            root = s.with_shapes(root)
            conforms = self.target is not None and root.shape == self.target.shape
            yield from ((first, it) for it in edits.additions(root, words, conforms=conforms) if it.cost <= 3)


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
    Round(Side.twice, None),
    Round(None, Side.with_new_term),
    Round(None, Side.twice),
)


class Search:
    def __init__(self, suspect: Suspect) -> None:
        self.suspect, self.words = suspect, suspect.words
        self.arithmetic = suspect.judge.examiner.arithmetic
        self.budget = Budget(WORK)
        self.copy: Repair | None = None
        self.tried: set[str] = set()
        self.checks = 0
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

    def run(self) -> tuple[list[Repair], Repair | None]:
        """The repairs, and any plain edit that copies the other side. Costlier ones only disguise a copy."""
        screened: list[Repair] = []
        with ctx.workprec(BITS):
            editable = [side for side in self._sides() if side.target is None or side.sketches]
            for each in ROUNDS if self.instances else ():
                for side in editable:
                    if propose := each.left if side.is_left else each.right:
                        screened += self._screened(side, propose(side))
                if any(it.cost <= each.enough for it in screened):
                    if (found := self._checked(screened)) or self.copy:
                        return found, self.copy
                    screened = []
            return self._checked(screened), self.copy

    def _sides(self) -> Iterator[Side]:
        relation = self.suspect.relation
        left, *rights = sides(relation)
        targets: list[t.Expr | None] = [None] * len(rights)
        match relation:
            case t.Compare(_, "="):
                targets = [left]
            case t.Distributed(_, "N" | "chi2", parameters, given):
                # A law's parameters are moments, so they can be screened and solved for like a side.
                moments = (t.Moment("E", (left,), given), t.Moment("Var", (left,), given))
                rights = [*parameters]
                targets = [s.with_shapes(it) for it in moments[: len(parameters)]]
        for right, target in zip(rights, targets, strict=True):
            yield Side(self, right, False, target)
        # Further down a chain, the left side is known to follow from the line above.
        if self.suspect.chain[0] is self.suspect.ruling:
            is_equation = isinstance(relation, t.Compare) and relation.operator == "="
            yield Side(self, left, True, rights[0] if is_equation else None)

    def _screened(self, side: Side, proposals: Iterable[tuple[Edit, ...]]) -> Iterator[Repair]:
        floor = self.budget.left - WORK_OF_LEFT if side.is_left else 0
        for made in proposals:
            if not self.budget.spend() or self.budget.left < floor:
                return
            if side.passes(new := made[-1].result):
                yield Repair(side, new, made)

    def is_plausible(self, relation: t.Relation) -> bool:
        """The slow screen, for any relation. An edit that is undefined in general is not."""
        if (goal := self.suspect.goal(relation)) is None:
            self.budget.spend(3)
            return False
        judge = Judge(goal, self.arithmetic)
        for instance in self.instances:
            self.budget.spend(WORK_OF_JUDGING + judge.work(instance.sizes) // MULTIPLICATIONS_PER_EDIT)
            truth = judge.judge(instance).truth
            if truth is Truth.FALSE or (instance is self.instances[0] and truth in (None, Truth.UNSURE)):
                return False
        return True

    def _checked(self, screened: Iterable[Repair]) -> list[Repair]:
        found: list[Repair] = []
        for repair in sorted(screened, key=lambda it: (it.cost, it.growth)):
            if len(found) == MOST_REPAIRS or self.checks == MOST_CHECKS:
                break
            if (found and repair.cost > found[0].cost + MARGIN) or (
                self.copy and repair.cost > self.copy.cost
            ):
                break
            if any(_outshines(it, repair) for it in found) or (key := flat(repair.new)) in self.tried:
                continue
            if self._is_other_side(repair):
                self.copy = self.copy or (repair if repair.cost <= PLAIN_COPY else None)
                continue
            self.tried.add(key)
            goal = None if _is_hollow(repair, self.suspect.lines) else self.suspect.goal(repair.relation)
            if goal and self._answers_counterexample(goal):
                self.checks += 1
                found += [repair] * self.suspect.is_mended_by(goal)
        # The right side is what the step asserts, so it is the likelier place.
        return sorted(found, key=lambda it: it.is_left)

    def _is_other_side(self, repair: Repair) -> bool:
        relation = self.suspect.relation
        return isinstance(relation, t.Compare) and flat(repair.new) == flat(sides(relation)[repair.is_left])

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
        site, new = repair.edits[0].site, repair.edits[0].new
        # To wrap the whole of the left side only mirrors a repair of the right.
        is_mirror = site.above is None and site.node in s.operands(new)
        return repair.is_left and (is_mirror or repair.cost > better.cost + 1)
    is_variant = better.kind == repair.kind or (repair.cost > 2 and not _restores(better, repair))
    return (
        repair.is_left
        or better.kind in NEW_TERMS[1:]
        or (is_variant and (better.cost, better.growth) < (repair.cost, repair.growth))
    )


def _restores(better: Repair, repair: Repair) -> bool:
    """Whether it puts back what may have been lost, where the better one only makes up for the loss."""
    makes_up = better.kind.startswith(("drop", "replace"))
    return repair.kind == "add a factor" or (repair.kind == "add a term" and makes_up)


def _is_telling(edit: Edit) -> bool:
    """Dropping enough, or a minus in front, makes almost any inequality true and anything independent."""
    if "sign" in edit.kind:
        return isinstance(edit.site.parent, t.Sum)
    return edit.cost == 1 or not edit.kind.startswith(("drop", "add an inverse", "invert"))


def _is_hollow(repair: Repair, lines: list[t.Expr]) -> bool:
    """Whether it holds only because it changes the subject, repeats a line, or cancels a part to zero."""
    side, new, first = repair.side, repair.new, repair.edits[0]
    if first.cost == 1 and not repair.edits[1:]:
        return False
    if side.is_left:
        # Only terms that cancel make a side vanish for a reason that its author can have had in mind.
        in_sum = any(
            isinstance(it.node, t.Sum) and it.node.span.to(first.span) == it.node.span
            for it in s.sites(side.root)
        )
        if not s.operands(side.root) or (
            isinstance(side.target, t.Zero) and ("throughout" in first.kind or not in_sum)
        ):
            return True
    if first.kind in (*NEW_TERMS, edits.COEFFICIENT):
        other = lines[side.is_left]
        if _occurrences(other, new) > _occurrences(other, side.root):
            return True
        if first.kind in NEW_TERMS[1:] and flat(new) in map(flat, lines):
            return True
    if not side.sketches:
        return False
    sums = (site.node for site in s.sites(new)[1:] if side.is_left or isinstance(site.node, t.Sum))
    known = {flat(site.node) for line in lines for site in s.sites(line) if isinstance(site.node, t.Sum)}
    return any(
        it.shape == UNSHAPED and is_zero(side.sketches[0](it)) and flat(it) not in known for it in sums
    )


def _occurrences(part: t.Expr, root: t.Expr) -> int:
    return sum(site.node == part for site in s.sites(root))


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
