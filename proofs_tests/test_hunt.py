"""A seeded sample of `benchmarks/hunt.py`, and proof that the hunt would notice a fault."""

from collections import Counter
from random import Random
from typing import get_args

import hunt
import pytest
from random_claims import goal_of, laws, true_claim

from derivations.syntax import tree as t

PATIENT = 600.0  # seconds: the budgets of work end each search, so a slow machine changes nothing
SLIP = "let A, B : n x n\nclaim: A B = B A"


def test_no_false_proof_and_no_true_claim_refuted():
    trials = [hunt.trial(0, number, PATIENT) for number in range(150)]
    assert [each for each in trials if each.fault] == []
    outcomes = Counter((each.kind, each.outcome) for each in trials)
    assert outcomes["true", "proved, holds"] >= 35
    assert outcomes["mutant", "no proof, fails"] >= 35


def test_the_laws_use_the_whole_language():
    nodes = [node for law in laws() for node in t.walk(law.relation, *law.context.assumptions)]
    # Definitions are brought in as claims are written.
    assert set(map(type, nodes)) == {*get_args(t.Expr), *get_args(t.Relation)} - {t.Named}
    assert {node.function for node in nodes if isinstance(node, t.Call)} == set(get_args(t.Function))
    assert {node.property for node in nodes if isinstance(node, t.Has)} == set(get_args(t.Property))


def test_a_seed_gives_the_same_claims():
    claims = [true_claim(Random(seed)) for seed in range(20)]
    assert claims == [true_claim(Random(seed)) for seed in range(20)]
    assert len(set(claims)) == 20
    assert all(map(goal_of, claims))


@pytest.mark.parametrize(
    ("prove", "is_true", "outcome"),
    [
        (lambda *_: "a proof", False, "false proof"),
        (lambda *_: None, True, "true claim refuted"),
        (lambda *_: 1 / 0, False, "prover raised"),
    ],
)
def test_a_planted_fault_is_reported(monkeypatch, prove, is_true, outcome):
    monkeypatch.setattr(hunt, "prove", prove)
    found, evidence = hunt.examined(SLIP, 0, PATIENT, is_true=is_true)
    assert (found, bool(evidence)) == (outcome, True)
