"""Check a certificate: a list of rules with their arguments, each resting on what came before."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from derivations.kernel import rules
from derivations.kernel.facts import Fact
from derivations.kernel.problem import Problem
from derivations.kernel.reductions import REDUCTIONS
from derivations.kernel.scalars import Rejected
from derivations.syntax.claims import Goal


class Step(NamedTuple):
    rule: str
    arguments: tuple[Any, ...]


Certificate = tuple[Step, ...]


@dataclass(frozen=True, eq=False)
class Proved:
    """Only `verify` makes one. Python cannot enforce that, so nothing else may call this constructor."""

    goal: Goal
    certificate: Certificate


def infer(problem: Problem, step: Step) -> rules.Inference:
    if step.rule == "lemma" and isinstance(step.arguments[0], Proved):
        return rules.lemma(problem, step.arguments[0].goal)
    if step.rule not in rules.RULES:
        raise Rejected(f"there is no rule `{step.rule}`")
    return rules.RULES[step.rule](problem, *step.arguments)


def needs(step: Step) -> tuple[Fact, ...]:
    return () if step.rule == "lemma" else rules.needs(step.arguments)


def verify(problem: Problem, certificate: Certificate) -> Proved:
    """Raises `Rejected` unless every step follows and all that the goal wants is reached.

    A first step may reduce the goal to another, which the rest then proves.
    """
    if certificate and certificate[0].rule in REDUCTIONS:
        verify(
            Problem(REDUCTIONS[certificate[0].rule](problem.goal, *certificate[0].arguments)), certificate[1:]
        )
        return Proved(problem.goal, certificate)
    known: set[Fact] = set()

    def holds(fact: Fact) -> bool:
        return fact in known or fact.is_evident

    for number, step in enumerate(certificate, 1):
        premises, conclusions = infer(problem, step)
        if not all(map(holds, (*premises, *needs(step)))):
            raise Rejected(f"step {number} ({step.rule}) rests on something that was not shown")
        known.update(conclusions)
    if not all(map(holds, problem.wanted)):
        raise Rejected("the certificate does not reach this goal")
    return Proved(problem.goal, certificate)
