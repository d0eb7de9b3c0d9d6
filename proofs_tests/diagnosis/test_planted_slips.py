"""Planted slips, and a small seeded sample of the benchmark that diagnoses them."""

import runpy
from itertools import islice
from pathlib import Path

import pytest

import blueproof
from blueproof.diagnosis.slips import plant
from derivations.syntax.reader import read

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "planted_slips.py"
DERIVATIONS = """
let X : n x k, full column rank
let W : n x n, positive definite
let y : n x 1
let b : k x 1
let s : scalar, positive
let u : n x 1, random, mean 0, variance s^2 W
claim gradient:
    grad((y - Xb)'(y - Xb), b)
      = grad(y'y - 2 b'X'y + b'X'Xb, b)    # multiply out
      = -2 X'y + 2 X'Xb
      = -2 X'(y - Xb)
claim sandwich:
    Var[(X'X)^-1 X'u]
      = (X'X)^-1 X'Var[u] X(X'X)^-1
      = s^2 (X'X)^-1 X'WX(X'X)^-1
"""
CLAIMS = read(DERIVATIONS).claims


@pytest.mark.parametrize("seed", range(4))
def test_a_conforming_slip_is_refuted_on_its_line_and_changes_nothing_else(seed):
    slip = plant(CLAIMS[0], seed, conforming=True)
    text = slip.claim.span.source.text
    pairs = enumerate(zip(DERIVATIONS.splitlines(), text.splitlines(), strict=True), 1)
    [(line, before, after)] = [(line, a, b) for line, (a, b) in pairs if a != b]
    assert (line, before.replace(slip.original, slip.slipped)) == (slip.line, after)
    [result] = blueproof.check(text, only="gradient").claims
    assert (result.verdict, result.excerpt.line) == ("refuted", line)
    assert plant(CLAIMS[0], seed, conforming=True).slipped == slip.slipped


def test_there_is_no_slip_where_there_is_no_equation():
    [claim] = read("let X : n x k\nclaim: X'X >= 0").claims
    assert plant(claim, 0) is None


def test_planted_slips_are_blamed_and_undone():
    benchmark = runpy.run_path(str(BENCHMARK))
    outcomes = [benchmark["outcome"](slip) for slip in islice(benchmark["slips"](CLAIMS), 30)]
    assert all(each.is_blamed for each in outcomes)
    assert sum(each.is_restored for each in outcomes) >= 27
    assert all(each.is_small for each in outcomes if each.result.counterexample)
