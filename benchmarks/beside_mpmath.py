"""Equation 1.4.16 as one would check it with mpmath alone."""

from random import Random

from mpmath import eye, matrix, mp, mpf


def largest_residual(T: int, K: int, q: int, digits: int, instances: int) -> mpf:
    chance = Random(0)

    def drawn(rows: int, cols: int) -> matrix:
        return matrix([[chance.randint(-9, 9) for _ in range(cols)] for _ in range(rows)])

    def residual() -> mpf:
        X, Q, G, R, C = drawn(T, K), drawn(K, q), drawn(K, q), drawn(K, K - q), drawn(T, K)
        R -= Q * ((Q.T * Q) ** -1 * (Q.T * R))  # so that R'Q = 0
        S = X.T * X
        C += X * (S**-1 * (eye(K) + Q * G.T - X.T * C))  # so that C'X = I + GQ'
        H = R * (R.T * S * R) ** -1 * R.T
        gap = C.T - H * X.T
        return max(map(abs, C.T * C - H - gap * gap.T))

    with mp.workdps(digits):
        return max(residual() for _ in range(instances))
