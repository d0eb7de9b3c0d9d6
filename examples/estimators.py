"""Test estimator code against formulas, on arrays that meet the formulas' assumptions.

The code under test here is that of statsmodels: `pip install statsmodels`, then run this file.
"""

import numpy as np
from numpy.linalg import inv, solve
from statsmodels.api import GLM
from statsmodels.sandbox.regression.penalized import TheilGLS

import numeric

MODEL = """
let X : T x K, full column rank
let y : T x 1
let Q : K x q, full column rank
let c : q x 1
let lambda : scalar, positive
assume q < K and K < T
"""


def constrained(X, y, Q, c):
    """Least squares subject to Q'b = c."""
    b, spread = solve(X.T @ X, X.T @ y), inv(X.T @ X) @ Q
    return b - spread @ solve(Q.T @ spread, Q.T @ b - c)


def mixed(X, y, Q, c, weight):
    """Q'b = c holds only up to an error, whose precision is `weight` times that of the data."""
    return solve(X.T @ X + weight * Q @ Q.T, X.T @ y + weight * Q @ c)


def main():
    count = 0
    for values in numeric.instances(MODEL, count=10):
        X, y, Q, c = (values[name] for name in "XyQc")
        weight = values["lambda"].item() ** 2
        theirs = GLM(y.ravel(), X).fit_constrained((Q.T, c.ravel())).params
        np.testing.assert_allclose(theirs, constrained(X, y, Q, c).ravel(), rtol=1e-6, atol=1e-9)
        model = TheilGLS(y.ravel(), X, r_matrix=Q.T, q_matrix=c.ravel(), sigma_prior=np.eye(len(c)))
        theirs = model.fit(pen_weight=weight, cov_type="data-prior").params
        # statsmodels weighs the prior against an error variance that it estimates.
        weight *= model.fit(pen_weight=0.0, cov_type="data-prior").scale
        np.testing.assert_allclose(theirs, mixed(X, y, Q, c, weight).ravel(), rtol=1e-6, atol=1e-9)
        count += 1
    print(f"statsmodels agrees with both formulas on {count} instances")


if __name__ == "__main__":
    main()
