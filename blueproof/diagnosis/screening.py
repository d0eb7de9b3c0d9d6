"""The cheap tests that an edit must pass, on the instances at hand, before it is worth the full check."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from flint import ctx

from blueproof.diagnosis.sketch import Budget, Sketch
from blueproof.diagnosis.suspect import Suspect
from derivations.syntax import tree as t
from derivations.syntax.claims import Goal
from numeric.evaluator import Instance
from numeric.judging import Judge
from numeric.moments import realisations
from numeric.outcomes import NoValue, Truth

# In units of one edit screened by a sketch.
WORK, WORK_OF_JUDGING = 4000, 12
MULTIPLICATIONS_PER_EDIT = 400


class Screen:
    def __init__(self, suspect: Suspect) -> None:
        self.suspect, self.instances = suspect, suspect.instances
        self.arithmetic = suspect.judge.examiner.arithmetic
        self.budget = Budget(WORK)
        with ctx.workprec(self.arithmetic.bits):
            self.sketches = [sketch for each in self.instances for sketch in self._sketch(each)]

    @cached_property
    def at_counterexample(self) -> list[Sketch]:
        """Where a step is true of generic values, only this tells a repair from an idle edit."""
        found = self.suspect.ruling.counterexample
        with ctx.workprec(self.arithmetic.bits):
            return [*self._sketch(found.instance)] if found else []

    def _sketch(self, instance: Instance) -> Iterator[Sketch]:
        laws = self.suspect.scope.context.laws
        random = [it.symbol for it in self.suspect.scope.context.declarations if it.symbol.name in laws]
        try:
            yield Sketch(next(realisations(instance.evaluator(self.arithmetic), random)), self.budget)
        except NoValue:
            return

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

    def answers_counterexample(self, goal: Goal) -> bool:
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
