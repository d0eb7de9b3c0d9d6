"""The kernel accepts a certificate only if every step follows, and only for the goal that it proves."""

import pytest

import derivations
from derivations.kernel.matrices import Poly
from derivations.kernel.problem import Problem
from derivations.kernel.proof import Proved, Step, infer, verify
from derivations.kernel.scalars import Rejected, Scalar
from derivations.prover import prove
from derivations.syntax.reader import read

THEOREMS = ["1.4.16", "1.4.22", "1.4.36"]


def goal_of(text):
    return read(text.replace(" | ", "\n")).claims[-1].goals[-1]


def proof_of(label):
    goal = derivations.theorem(label).goals[-1]
    return goal, prove(goal).certificate


@pytest.mark.parametrize("label", THEOREMS)
def test_a_certificate_is_accepted_by_a_kernel_that_never_saw_the_search(label):
    goal, certificate = proof_of(label)
    assert verify(Problem(goal), certificate).goal == goal


@pytest.mark.parametrize("label", THEOREMS)
def test_a_step_cannot_be_left_out_unless_another_shows_the_same(label):
    goal, certificate = proof_of(label)
    shown = [set(infer(Problem(goal), step)[1]) for step in certificate]
    needed = [
        at for at, facts in enumerate(shown) if sum(not facts.isdisjoint(other) for other in shown) == 1
    ]
    assert len(needed) > len(certificate) / 2
    for at in needed:
        with pytest.raises(Rejected):
            verify(Problem(goal), certificate[:at] + certificate[at + 1 :])


@pytest.mark.parametrize("label", THEOREMS)
def test_no_coefficient_can_be_changed(label):
    goal, certificate = proof_of(label)
    places = [at for at, step in enumerate(certificate) if step.rule == "combine"]
    assert places
    for at in places:
        (left, relation, right), *others = certificate[at].arguments[0]
        tampered = Step("combine", (((left * Scalar.of(2), relation, right), *others),))
        with pytest.raises(Rejected):
            verify(Problem(goal), (*certificate[:at], tampered, *certificate[at + 1 :]))


@pytest.mark.parametrize(("mine", "other"), [(a, b) for a in THEOREMS for b in THEOREMS if a != b])
def test_a_sound_certificate_of_another_theorem_is_rejected(mine, other):
    with pytest.raises(Rejected):
        verify(Problem(proof_of(mine)[0]), proof_of(other)[1])


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("assume AB = BA | claim: AAB = BAA", "assume AB = BA | claim: AAB = BBA"),
        ("assume AB = BA | claim: AAB = BAA", "assume AB = -BA | claim: AAAB = BAAA"),
        ("assume AB = 0 | claim: B = A^-1 0", "assume AB = 0 | claim: B = 0"),
        ("assume A > 0 | claim: A + B'B > 0", "assume A >= 0 | claim: A + B'B > 0"),
    ],
)
def test_a_certificate_does_not_carry_over_to_a_nearby_falsehood(true, false):
    certificate = prove(goal_of(f"let A, B : n x n | {true}")).certificate
    with pytest.raises(Rejected):
        verify(Problem(goal_of(f"let A, B : n x n | {false}")), certificate)


def test_a_multiplier_may_not_divide_by_what_could_be_zero():
    problem = Problem(goal_of("let s : scalar | let x : n x 1 | assume s x = 0 | claim: x = 0"))
    number, given = next(pair for pair in enumerate(problem.given) if pair[1].fact.kind == "zero")
    [scale] = given.fact.subject.terms.values()
    division = Step("combine", (((Poly.of(scale**-1), given.fact.subject, Poly.of(1)),),))
    with pytest.raises(Rejected, match="step 2"):
        verify(problem, (Step("given", (number,)), division))


def test_a_lemma_must_come_from_the_kernel_and_keep_its_assumptions():
    goal = goal_of("let A, B : n x n | claim: AB = BA")
    with pytest.raises(Rejected):
        verify(Problem(goal), (Step("lemma", (goal,)),))
    lemma = prove(goal_of("let A, B : n x n | assume B = A | claim: AB = BA"))
    assert isinstance(lemma, Proved)
    with pytest.raises(Rejected):
        verify(Problem(goal), (Step("lemma", (lemma,)),))
