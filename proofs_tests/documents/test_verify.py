"""Identities between SymPy expressions."""

import pytest
from sympy import (
    BlockMatrix,
    Eq,
    Identity,
    KroneckerProduct,
    Matrix,
    MatrixSymbol,
    Q,
    Rational,
    Symbol,
    ZeroMatrix,
    det,
    sin,
    sqrt,
    trace,
)

from blueproof import verify

n, k, T = Symbol("n"), Symbol("k"), Symbol("T")
A, B = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n)
X, x = MatrixSymbol("X", n, k), MatrixSymbol("x", n, 1)
s, positive = Symbol("s"), Symbol(r"\lambda", positive=True)
ODD = [MatrixSymbol(name, n, n) for name in ("I", "tr", "A'\nclaim: A = A", "β", "beta")]


@pytest.mark.parametrize(
    ("lhs", "rhs", "assume", "verdict"),
    [
        (A * B, B * A, [], "refuted"),
        (A * B * B, B * B * A, [Eq(A * B, B * A)], "proved"),
        (A.T * B, A * B, [Q.symmetric(A)], "proved"),
        (A.T * A, Identity(n), [Q.orthogonal(A) & Q.invertible(B)], "proved"),
        (
            (A + B).I * A + (A + B).I * B,
            Identity(n),
            [Q.positive_definite(A), Q.positive_definite(B)],
            "proved",
        ),
        (X.T * (Identity(n) - X * (X.T * X).I * X.T), ZeroMatrix(k, n), [Q.fullrank(X)], "proved"),
        (trace(X * (X.T * X).I * X.T), k, [], "proved"),
        (det(A * B), det(A) * det(B), [], "proved"),
        (trace(x.T * A * x), trace(A * x * x.T), [], "proved"),
        (BlockMatrix([[A, X]]) * BlockMatrix([[A, X]]).T, A * A.T + X * X.T, [], "proved"),
        (KroneckerProduct(A, B).T, KroneckerProduct(B.T, A.T), [], "refuted"),
        (Matrix([[1, s]]) * Rational(1, 2), Matrix([[0.5, s / 2]]), [], "proved"),
        (sqrt(s**2) * A, s * A, [], "refuted"),
        (positive * A / (positive + 1), A - A / (positive + 1), [], "proved"),
        (trace(Identity(T)) * s, s * T, [s > 1], "proved"),
        (A, X, [], "invalid"),
        (ODD[0] * ODD[1] * ODD[2], ODD[2] * ODD[1] * ODD[0], [], "refuted"),
        (ODD[3], ODD[4], [], "refuted"),
    ],
)
def test_verdicts(lhs, rhs, assume, verdict):
    assert verify(lhs, rhs, assume=assume).verdict == verdict


def test_full_rank_of_open_sizes_is_listed_as_a_condition():
    assert verify(X, X, assume=[Q.fullrank(X)]).conditions == ["X is full column rank"]


@pytest.mark.parametrize(
    ("lhs", "assume"),
    [("A", []), (sin(s) * A, []), (Symbol("m", integer=True) * A, []), (A, [Q.prime(n)]), (A, [Eq(A, X)])],
)
def test_what_cannot_be_said_is_refused(lhs, assume):
    with pytest.raises(ValueError):
        verify(lhs, A, assume=assume)
