"""The ways in which a computation can end without a number, and degrees of truth."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum

from derivations.syntax.clock import OutOfTime as OutOfTime
from derivations.syntax.clock import check_time as check_time
from derivations.syntax.clock import until as until


class NoValue(Exception):
    """An expression has no value at this instance, or none that we can find."""


class Undefined(NoValue):
    """Certainly outside the domain: a singular inverse, say. A claim says nothing here."""


class Nonexistent(NoValue):
    """A limit, moment, minimiser or law is certainly not there, which makes a claim false."""


class Unsure(NoValue):
    """We cannot tell. This never becomes a verdict."""


class TooLarge(Unsure):
    """Past a limit of ours."""


class Truth(IntEnum):
    """Ordered so that `min` is conjunction."""

    FALSE = 0
    UNSURE = 1
    CLOSE = 2  # true to within a tiny ball: enough to pass a claim, not to rest a refutation on
    TRUE = 3


def every(truths: Iterable[Truth]) -> Truth:
    worst = Truth.TRUE
    for truth in truths:
        if truth is Truth.FALSE:
            return truth
        worst = min(worst, truth)
    return worst


def certainly(truth: Truth) -> bool:
    if truth in (Truth.UNSURE, Truth.CLOSE):
        raise Unsure("a number is too close to zero to tell")
    return truth is Truth.TRUE
