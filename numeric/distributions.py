"""Distributions with a given mean and variance.

`random` means any of them, so most instances use a skewed one whose entries are uncorrelated but
dependent. It has few outcomes, so its moments are exact sums.
"""

from __future__ import annotations

from dataclasses import dataclass
from random import Random
from typing import Literal

from flint import arb, fmpq

from numeric import matrices as m
from numeric.definite import squares
from numeric.matrices import Matrix
from numeric.scalars import HALF, ONE, ZERO, Scalar, power, reciprocal, total

Kind = Literal["normal", "skewed", "symmetric"]


@dataclass(frozen=True)
class Family:
    """Each outcome leaves the mean along just one of the directions that make up the variance."""

    kind: Kind
    step: fmpq = ONE  # sets how far the outcomes lie from the mean
    tilt: fmpq = ZERO  # turns the directions
    rests: bool = False  # whether the mean is itself an outcome of a skewed distribution
    seed: int = 0  # for draws from a normal one

    def outcomes(self, mean: Matrix, variance: Matrix) -> list[tuple[Scalar, Matrix]]:
        """Each chance and value, for a family that is not normal."""
        directions = squares(variance, self.tilt)
        if not directions:
            return [(ONE, mean)]
        found = []
        share = fmpq(1, len(directions) + self.rests)
        # The symmetric chances add up to the spread over the square of the reach, which is at most 1.
        spread, on_sphere = (
            total(size for size, _ in directions),
            self.kind == "symmetric" and abs(self.step) == 1,
        )
        reach = power(spread, HALF) if on_sphere else (spread + 1) * HALF * abs(self.step)
        for size, vector in directions:
            if self.kind == "symmetric":
                chance = size * reciprocal(reach * reach) * HALF
                moves = [(chance, reach), (chance, -reach)]
            else:
                back = size * (1 / (share * self.step))
                chance = back * reciprocal(back + self.step) * share
                moves = [(chance, self.step), (share - chance, -back)]
            found += [(chance, m.add(mean, m.scale(move, m.column(vector)))) for chance, move in moves]
        if self.kind == "symmetric":
            return found if on_sphere else [*found, (1 - total(chance for chance, _ in found), mean)]
        return [*found, (share, mean)] if self.rests else found

    def draw(self, chance: Random, mean: Matrix, variance: Matrix) -> Matrix:
        if self.kind != "normal":
            outcomes = self.outcomes(mean, variance)
            return chance.choices([a for _, a in outcomes], [float(arb(p)) for p, _ in outcomes])[0]
        for size, vector in squares(variance):
            mean = m.add(mean, m.scale(arb(size).sqrt() * arb(chance.gauss()), m.column(vector)))
        return mean
