"""The first wrong step of a claim, and the full check of whatever might put it right."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from itertools import islice

from flint import ctx

from blueproof.diagnosis import sites as s
from blueproof.diagnosis.spelling import spelt
from blueproof.diagnosis.vocabulary import Vocabulary
from blueproof.judging import Judge, Judgement, Ruling
from blueproof.results import FAILING, HOLDING, Verdict
from derivations.syntax import tree as t
from derivations.syntax.analysis import sides
from derivations.syntax.claims import Claim, Context, Goal, Step
from derivations.syntax.scope import Scope
from derivations.syntax.source import InputError
from derivations.syntax.steps import assuming, shaped, steps_and_ends
from numeric import judging
from numeric.evaluator import Instance
from numeric.outcomes import Truth

MOST_INSTANCES = 5  # two generic ones and three edges, which a passing check would draw too


class Suspect:
    def __init__(self, claim: Claim, judgement: Judgement, judge: Judge, deadline: float) -> None:
        self.claim, self.judgement, self.judge, self.deadline = claim, judgement, judge, deadline
        self.at = next(at for at, ruling in enumerate(judgement.steps) if ruling.verdict in FAILING)
        self.ruling = judgement.steps[self.at]
        self.step = self.ruling.step
        self.refutations: dict[Context, list[Instance]] = {}  # of the goals that were tried

    @cached_property
    def scope(self) -> Scope:
        """With the premises that the step may use."""
        scope, argument = self.claim.scope, self.claim.argument
        assert scope
        for stage in argument.stages if argument else ():
            if any(link is self.step.written for chain in stage for link in chain):
                break
            try:
                scope = assuming(scope, stage)
            except InputError:
                break
        # The goal knows more: a document's premises, and the sizes that its text brings in.
        return replace(scope, context=self.step.goal.context) if isinstance(self.step.goal, Goal) else scope

    @cached_property
    def relation(self) -> t.Relation:
        """With shapes wherever they conform."""
        return self._drafted(self.step)

    def _drafted(self, step: Step) -> t.Relation:
        if isinstance(step.goal, Goal):
            return step.goal.relation
        [written] = self.scope.current([step.written])
        return s.changed(written, s.with_shapes)

    @cached_property
    def chain(self) -> list[Ruling]:
        """The steps that share a side with this one, directly or through others."""
        steps, start, end = self.judgement.steps, self.at, self.at + 1
        while start and _are_linked(steps[start - 1].step, steps[start].step):
            start -= 1
        while end < len(steps) and _are_linked(steps[end - 1].step, steps[end].step):
            end += 1
        return list(steps[start:end])

    @cached_property
    def later(self) -> list[Ruling]:
        return self.chain[next(at for at, it in enumerate(self.chain) if it is self.ruling) + 1 :]

    @cached_property
    def lines(self) -> list[t.Expr]:
        """The sides of the claim, the nearest first."""
        steps = sorted(enumerate(self.judgement.steps), key=lambda pair: abs(pair[0] - self.at - 0.25))
        read = (it.step for _, it in steps[1:5] if it.verdict != "skipped")
        return [side for relation in (self.relation, *map(self._drafted, read)) for side in sides(relation)]

    @cached_property
    def words(self) -> Vocabulary:
        return Vocabulary(self.lines, self.scope)

    def spelt(self, expr: t.Expr) -> str:
        return spelt(expr, self.lines, self.scope, self.claim.macros)

    @cached_property
    def instances(self) -> list[Instance]:
        examiner = self.judge.examiner
        with ctx.workprec(examiner.arithmetic.bits):
            found = examiner.sampler(self.scope.context).instances()
            return list(islice((it for it in found if isinstance(it, Instance)), MOST_INSTANCES))

    def goal(self, relation: t.Relation) -> Goal | None:
        """That of a step which says this in the wrong step's place, if its shapes conform."""
        try:
            [link], scope = shaped((s.changed(relation, s.without_shapes),), self.scope)
        except InputError:
            return None
        return None if isinstance(link, InputError) else Goal(scope.context, link, sides(link))

    def verdict(self, goal: Goal) -> Verdict:
        """Repairs tend to fail alike, so what refuted one is tried on the next before anything is sought."""
        known = self.refutations.setdefault(goal.context, [])
        arithmetic = self.judge.examiner.arithmetic
        if any(judging.Judge(goal, arithmetic).judge(it).truth is Truth.FALSE for it in known):
            return "refuted"
        ruling = self.judge.trial(goal, self.judgement.steps, self.deadline)
        known += [ruling.counterexample.instance] if ruling.counterexample else []
        return ruling.verdict

    def holds(self, goal: Goal) -> bool:
        return self.verdict(goal) in HOLDING

    def is_mended_by(self, goal: Goal) -> bool:
        """A side of `<=>` is a premise too, so there the whole claim is checked again."""
        argument, written = self.claim.argument, self.step.written
        if not (argument and self.claim.scope and "<=>" in argument.arrows):
            return self.holds(goal)
        new = s.changed(goal.relation, s.without_shapes)
        stages = tuple(
            tuple(tuple(new if link is written else link for link in chain) for chain in stage)
            for stage in argument.stages
        )
        try:
            steps, ends = steps_and_ends(replace(argument, stages=stages), self.claim.scope)
        except InputError:
            return False
        return all(isinstance(it.goal, Goal) and self.holds(it.goal) for it in steps + ends)


def _are_linked(first: Step, second: Step) -> bool:
    return isinstance(first.written, t.Compare) and first.written.right.span == sides(second.written)[0].span
