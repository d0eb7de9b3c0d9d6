"""Each truth beside its nearest falsehood, through the prover and kernel alone: no numbers guard these."""

from pathlib import Path

import pytest

from derivations.prover import impossible_inverse, prove, taken_for_granted, why_meaningless
from derivations.syntax.reader import read

SCRIPT = read(Path(__file__).with_name("neighbours.txt").read_text(encoding="utf-8"))


@pytest.mark.parametrize("claim", SCRIPT.claims, ids=lambda claim: f"{claim.section}:{claim.span.line}")
def test_the_truth_is_proved_and_its_neighbour_is_not(claim):
    assert not SCRIPT.errors
    assert len(claim.goals) == len(claim.steps + claim.ends) > 0
    assert all(prove(goal) for goal in claim.goals) != claim.is_mistake


def goal_of(text):
    return read(text.replace(" | ", "\n")).claims[-1].goals[-1]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("let Q : n x k | assume k < n | claim: (QQ')^-1 = I", "never invertible"),
        ("let X : n x k, full column rank | claim: (XX')^-1 = I", "only if n = k"),
        ("let X : n x k | claim: (X'X)^-1 X' = X'(XX')^-1", "only if"),
        ("let X : n x k | claim: (X'X)^-1 X'X = I", None),
        ("let X : n x k | let B : k x n | assume XB = I | assume BX = I | claim: (XX')^-1 = B'B", None),
        ("let Q : n x k | let S : n x n | assume k < n | claim: (S + QQ')^-1 = (QQ')^-1", "`QQ'` is"),
    ],
)
def test_inverses_that_the_sizes_rule_out(text, reason):
    error = impossible_inverse(goal_of(text))
    assert reason in error.message.replace("Q Q'", "QQ'") if reason else error is None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("let A, B : n x n | assume AB - BA = I | claim: A = B", "contradict"),
        ("let A : n x n, symmetric | assume A^2 + I = 0 | claim: A = A", "contradict"),
        ("let A : n x n, invertible | assume A^2 = 0 | claim: A = A", "contradict"),
        ("let A : 3 x 3, invertible, skew-symmetric | claim: A = A", "contradict"),
        ("let s : scalar, positive | assume s < 0 | claim: s = s", "contradict"),
        ("let X : n x k, full column rank | claim: (I - X(X'X)^-1 X')^-1 = I", "never invertible"),
        ("let A : n x n | assume A^2 + I = 0 | claim: A = A", None),
    ],
)
def test_goals_that_have_no_instance(text, reason):
    error = why_meaningless(goal_of(text))
    assert reason in error.message if reason else error is None


@pytest.mark.parametrize(("properties", "count"), [("", 1), (", full column rank", 0)])
def test_an_inverse_is_taken_for_granted_unless_the_assumptions_give_it(properties, count):
    assert len(taken_for_granted(goal_of(f"let X : n x k{properties} | claim: (X'X)^-1 X'X = I"))) == count
