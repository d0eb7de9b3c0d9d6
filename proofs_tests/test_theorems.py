"""Amemiya's 1.4.16, 1.4.22 and 1.4.36, each checked by `numeric` and by routes that do not use it."""

import functools
from operator import itemgetter

import mpmath
import pytest
import sympy
from sympy import ImmutableMatrix, Rational

import derivations
import numeric
from derivations.syntax.sympy_classes import ConditionalMean, MatrixLimit

BEST_UNBIASED, POSTERIOR_MEAN, LIMIT = "1.4.16", "1.4.22", "1.4.36"

X = ImmutableMatrix([[1, 2, 0], [1, -1, 3], [1, 0, 1], [1, 4, -2], [1, 1, 5]])
Q = ImmutableMatrix([1, 2, -1])
R = ImmutableMatrix([[2, 1], [-1, 0], [0, 1]])
G = ImmutableMatrix([3, -1, 2])
SIZES = {"T": 5, "K": 3, "q": 1}
CONSTRAINED = SIZES | {"X": X, "Q": Q, "R": R}
CONSTRAINED |= {"y": ImmutableMatrix([2, -1, 0, 3, 1]), "c": ImmutableMatrix([4])}


def value(expr, names):
    """A SymPy expression with explicit matrices in place of its symbols."""
    if isinstance(expr, sympy.MatrixSymbol | sympy.Symbol):
        return names[expr.name]
    if isinstance(expr, sympy.Identity):
        return sympy.eye(value(expr.rows, names)).as_immutable()
    if isinstance(expr, MatrixLimit):
        body, variable, target = expr.args[:3]
        entries = value(body, names | {variable.name: variable})
        return entries.applyfunc(lambda entry: sympy.limit(sympy.cancel(entry), variable, target))
    return expr.func(*(value(each, names) for each in expr.args)).doit() if expr.args else expr


@pytest.mark.parametrize("name", [BEST_UNBIASED, POSTERIOR_MEAN, LIMIT])
def test_mpmath_confirms_it_to_100_digits(name):
    found = numeric.check(derivations.theorem(name), digits=100)
    assert found.holds
    assert found.instances >= 5
    assert found.max_residual <= 1e-90


def test_the_sympy_form_of_the_variance_gap_is_exact():
    left_inverse = (X.T * X).inv() * X.T
    residual_maker = sympy.eye(5) - X * left_inverse
    C = ((sympy.eye(3) + G * Q.T) * left_inverse + X.T.applyfunc(abs) * residual_maker).T.as_immutable()
    assert (R.T * Q).is_zero_matrix
    assert sympy.eye(3) + G * Q.T == C.T * X
    equation = derivations.theorem(BEST_UNBIASED).to_sympy()
    unbiased, biased = CONSTRAINED | {"C": C}, CONSTRAINED | {"C": 2 * C}
    assert value(equation.lhs, unbiased) == value(equation.rhs, unbiased) != sympy.zeros(3)
    assert value(equation.lhs, biased) != value(equation.rhs, biased)


def test_the_sympy_form_of_the_limit_is_exact():
    equation = derivations.theorem(LIMIT).to_sympy()
    limit = value(equation.lhs, CONSTRAINED)
    assert limit == value(equation.rhs, CONSTRAINED)
    assert Q.T * limit == CONSTRAINED["c"]


def test_the_error_of_the_mixed_estimator_falls_like_one_over_lambda_squared():
    equation = derivations.theorem(LIMIT).to_sympy()
    mixed, constrained = equation.lhs.args[0], value(equation.rhs, CONSTRAINED)
    scaled = [
        max(map(abs, value(mixed, CONSTRAINED | {"lambda": weight}) - constrained)) * weight**2
        for weight in (10**3, 10**6, 10**12)
    ]
    assert scaled[-1] > 0
    assert abs(scaled[0] / scaled[-1] - 1) < 1e-4
    assert abs(scaled[1] / scaled[-1] - 1) < 1e-10


def posterior_instance(size):
    """Values for the model `y = X A^-1 gamma + u`, and its `Z` and `y`."""
    names = {
        "T": 3,
        "K": size,
        "X": ImmutableMatrix([[1, 2], [1, -1], [2, 0]])[:, :size],
        "A": ImmutableMatrix([[2, 1], [-1, 3]])[:size, :size],
        "Omega": ImmutableMatrix([[2, 1], [1, 3]])[:size, :size],
        "mu": ImmutableMatrix([1, -1])[:size, :],
        "sigma": Rational(3, 2),
        "gamma": ImmutableMatrix([2, 1])[:size, :],
        "u": ImmutableMatrix([1, -1, Rational(1, 2)]),
    }
    Z = names["X"] * names["A"].inv()
    return names, Z, Z * names["gamma"] + names["u"]


def test_the_sympy_form_of_the_posterior_mean_is_exact():
    names, Z, y = posterior_instance(2)
    equation = derivations.theorem(POSTERIOR_MEAN).to_sympy()
    assert isinstance(equation.lhs, ConditionalMean)
    assert [value(each, names) for each in equation.lhs.args] == [names["gamma"], y]
    mu, Omega = names["mu"], names["Omega"]
    variance_of_y = Z * Omega * Z.T + names["sigma"] ** 2 * sympy.eye(3)
    assert value(equation.rhs, names) == mu + Omega * Z.T * variance_of_y.inv() * (y - Z * mu)


@pytest.mark.parametrize(("size", "digits"), [(1, 20), (2, 10)])
def test_integrating_bayes_rule_gives_the_posterior_mean(size, digits):
    names, Z, y = posterior_instance(size)
    context = mpmath.MPContext()
    context.dps = digits

    def floats(matrix):
        return [[context.mpf(x.p) / x.q for x in row] for row in matrix.tolist()]

    regressors, precision = floats(Z / names["sigma"]), floats(names["Omega"].inv())
    [observed], [centre] = floats(y.T / names["sigma"]), floats(names["mu"].T)

    @functools.cache
    def likelihood_times_prior(*gamma):
        errors = [seen - context.fdot(row, gamma) for seen, row in zip(observed, regressors, strict=True)]
        shift = [x - mean for x, mean in zip(gamma, centre, strict=True)]
        prior = context.fdot(shift, [context.fdot(row, shift) for row in precision])
        return context.exp(-(context.fdot(errors, errors) + prior) / 2)

    def integral(weight):
        # The posterior is negligible outside this box, at these precisions.
        box = [[-digits, digits + 2]] * size
        return context.quadgl(lambda *gamma: weight(gamma) * likelihood_times_prior(*gamma), *box)

    evidence = integral(lambda gamma: 1)
    [claimed] = floats(value(derivations.theorem(POSTERIOR_MEAN).to_sympy().rhs, names).T)
    for at, entry in enumerate(claimed):
        assert abs(integral(itemgetter(at)) / evidence - entry) < context.mpf(10) ** (4 - digits)
