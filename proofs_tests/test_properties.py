"""What must hold of every claim, tried on the random ones of `benchmarks/random_claims.py`."""

import re
from fractions import Fraction
from itertools import islice
from random import Random
from string import ascii_letters

import sympy
from flint import arb, ctx, fmpq
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from random_claims import goal_of, mutant, true_claim

from blueproof import check
from derivations.syntax import tree as t
from derivations.syntax.analysis import sides
from derivations.syntax.printing import latex, text
from derivations.syntax.reader import read
from numeric import Examiner
from numeric.arithmetic import Floating
from numeric.evaluator import Instance
from numeric.matrices import entries, is_exact, mapped
from numeric.outcomes import NoValue, Truth
from numeric.relations import satisfied
from numeric.sampling import BRIEF

CHANCES = st.integers(0, 2**32).map(Random)
MUTANTS = CHANCES.map(mutant)
CLAIMS = CHANCES.map(true_claim) | MUTANTS
NAME = re.compile(r"\b[A-Za-z]\d+\b|(?:\b|(?<=I_))[nm]\b")


def tried(count):
    return settings(
        max_examples=count,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


def is_lost_in_print(node):
    """In print, the Jacobian of a scalar is a transposed gradient, and an idle variable is a slip."""
    if not isinstance(node, t.Derivative | t.Optimum):
        return False
    body = node.operand if isinstance(node, t.Derivative) else node.objective
    return node.variable.name not in body.free or (node.kind == "jac" and body.shape.is_scalar)


@tried(200)
@given(CLAIMS)
def test_printing_then_parsing_is_the_identity(claim):
    script = read(claim)
    [step] = script.claims[0].steps
    for printer in (text,) if any(map(is_lost_in_print, t.walk(step.goal.relation))) else (text, latex):
        [again] = read(f"claim: {printer(step.written)}", scope=script.scope).claims
        assert [goal.relation for goal in again.goals] == [step.goal.relation], printer(step.written)


def verdict(claim):
    [result] = check(claim, timeout=600).claims
    return result.verdict


@tried(12)
@given(CLAIMS, CHANCES)
def test_renaming_changes_no_verdict(claim, chance):
    old = list(dict.fromkeys(NAME.findall(claim)))
    new = {name: f"{chance.choice(ascii_letters.replace('I', ''))}{at}" for at, name in enumerate(old)}
    assert verdict(NAME.sub(lambda name: new[name[0]], claim)) == verdict(claim)


@tried(12)
@given(CLAIMS, CHANCES)
def test_reordering_declarations_changes_no_verdict(claim, chance):
    lines = claim.splitlines()
    movable = [line for line in lines if line.startswith("let") and "mean" not in line]
    others = [line for line in lines if line not in movable]
    assert verdict("\n".join(chance.sample(movable, len(movable)) + others)) == verdict(claim)


@tried(60)
@given(CLAIMS)
def test_the_arithmetics_agree(claim):
    """Rationals, balls around them, and mpmath give the same value wherever they give one."""
    goal, examiner, floating = goal_of(claim), Examiner(budget=BRIEF), Floating(360)
    assume(not goal.context.laws)
    with ctx.workprec(examiner.arithmetic.bits):
        for instance in islice(examiner.sampler(goal.context).instances(), 4):
            names = examiner.sampler(goal.context).builder.indices
            balls = {name: a if name in names else mapped(arb, a) for name, a in instance.values.items()}
            blurred = Instance(instance.depends, instance.sizes, balls, {})
            for side in sides(goal.relation):
                exact = value_of(side, instance, examiner.arithmetic)
                for x, ball in zip(exact, value_of(side, blurred, examiner.arithmetic), strict=False):
                    assert arb(ball).overlaps(arb(x))
                for x, near in zip(exact, value_of(side, instance, floating), strict=False):
                    assert abs(arb(x) - arb(str(near))) < 1e-20 * (1 + abs(arb(x)))


def value_of(expr, instance, arithmetic):
    try:
        return entries(instance.evaluator(arithmetic)(expr))
    except NoValue:
        return []


# SymPy is the second opinion on what a declaration demands.
HAS = {
    "symmetric": lambda a: a == a.T,
    "skew-symmetric": lambda a: a == -a.T,
    "invertible": lambda a: a.det() != 0,
    "idempotent": lambda a: a * a == a,
    "orthogonal": lambda a: a.T * a == sympy.eye(a.rows),
    "diagonal": lambda a: a.is_diagonal(),
    "upper triangular": lambda a: a.is_upper,
    "lower triangular": lambda a: a.is_lower,
    "full column rank": lambda a: a.rank() == a.cols,
    "full row rank": lambda a: a.rank() == a.rows,
    "positive definite": lambda a: a == a.T and a.is_positive_definite,
    "positive semidefinite": lambda a: a == a.T and a.is_positive_semidefinite,
    "positive": lambda a: a[0] > 0,
    "nonnegative": lambda a: a[0] >= 0,
    "nonzero": lambda a: not a.is_zero_matrix,
}


@tried(60)
@given(MUTANTS)
def test_a_counterexample_satisfies_its_assumptions(claim):
    goal, examiner = goal_of(claim), Examiner(budget=BRIEF)
    first = examiner.search(goal).counterexample
    assume(first and all(map(is_exact, first.instance.values.values())))
    for found in (first, examiner.shrink(goal, first)):
        assert all(size.value(found.sizes) >= 1 for size in goal.context.sizes)
        # Read back from what the user is shown, with nothing remembered from the search.
        shown = {name: sympy.Matrix(mapped(Fraction, rows)) for name, rows in found.values.items()}
        values = {name: mapped(lambda x: fmpq(x.p, x.q), a.tolist()) for name, a in shown.items()}
        fresh = Instance(found.instance.depends, found.sizes, values, found.instance.families)
        for each in goal.context.hypotheses:
            if isinstance(each, t.Has) and isinstance(each.operand, t.Symbol):
                assert HAS[each.property](shown[each.operand.name])
            with ctx.workprec(examiner.arithmetic.bits):
                assert satisfied(fresh.evaluator(examiner.arithmetic), each) is Truth.TRUE
