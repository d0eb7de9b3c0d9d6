"""The instances of a context, in a fixed order: generic ones, then edges, then everything.

The order depends on the context and the seed alone, so it is the same whichever claims ask for it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from random import Random

from derivations.syntax.claims import Context
from numeric import draws
from numeric.arithmetic import Certified
from numeric.building import Builder, Recipe
from numeric.dimensions import Dimensions
from numeric.evaluator import Instance
from numeric.outcomes import TooLarge, check_time

_GENERIC = Recipe([draws.generic])
# The lowest and highest size, and the recipe, of the first attempts. They are all that a proved claim needs.
OPENING = (
    (2, 4, _GENERIC),
    (2, 3, _GENERIC),
    (1, 1, _GENERIC),
    (2, 2, Recipe([draws.small, draws.low_rank, draws.sparse])),
    (1, 3, Recipe([draws.fractional])),
)
# Ranges of sizes for the rest, in turn. Small sizes are cheap, and reach most coincidences.
RANGES = (
    (1, 2),
    (2, 3),
    (2, 2),
    (1, 4),
    (4, 4),
    (1, 3),
    (3, 3),
    (2, 2),
    (2, 5),
    (1, 2),
    (2, 4),
    (5, 7),
    (3, 4),
)
MOST_NEWTON_FAILURES = 10


class Sampler:
    def __init__(
        self, context: Context, arithmetic: Certified, seed: object, pinned: Mapping[str, int]
    ) -> None:
        self.builder = Builder(context, arithmetic)
        self.dimensions = Dimensions(context, pinned)
        self.seed = seed
        self.attempts: list[Instance | TooLarge | None] = []
        self.found: list[Instance] = []
        self.newton_balance = 0

    def instances(self, attempts: int) -> Iterator[Instance | TooLarge]:
        """What the first so many attempts give."""
        for at in range(attempts):
            if at == len(self.attempts):
                check_time()
                try:
                    instance = self._attempt(at)
                except TooLarge as limit:
                    self.attempts.append(limit.with_traceback(None))
                else:
                    self.attempts.append(instance)
                    self.found += [instance] if instance else []
            if outcome := self.attempts[at]:
                yield outcome

    def _attempt(self, at: int) -> Instance | None:
        chance = Random(f"{self.seed} {at}")
        scarce = len(self.found) * 4 < at
        if scarce and self.found and at % 4 == 1:
            if turned := self.builder.turned(chance, chance.choice(self.found)):
                return turned
        if at < len(OPENING):
            low, high, recipe = OPENING[at]
        else:
            low, high = RANGES[at % len(RANGES)]
            recipe = self._recipe(chance, irrational=scarce and at % 3 == 0)
        sizes = self.dimensions.draw(chance, low, high, apart=at < 2)
        if sizes is None:
            return None
        instance = self.builder.build(chance, sizes, self.builder.families(chance), recipe)
        self.newton_balance += (1 if instance else -1) * recipe.irrational
        if instance and at >= len(OPENING) and chance.random() < 0.15:
            return self.builder.turned(chance, instance) or instance
        return instance

    def _recipe(self, chance: Random, *, irrational: bool) -> Recipe:
        if irrational and self.newton_balance > -MOST_NEWTON_FAILURES:
            return Recipe([draws.fractional], irrational=True)
        one = [chance.choice(draws.ANY)]
        patterns = chance.choice((one, one, draws.ANY, draws.ANY, draws.TIDY, [draws.generic, *one]))
        return Recipe(patterns, shuffled=chance.random() < 0.3)
