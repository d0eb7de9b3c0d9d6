"""The time limit in force. The kernel and the numbers both look at it wherever work can pile up."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic

_deadline = ContextVar("deadline", default=inf)


class OutOfTime(Exception):
    pass


@contextmanager
def until(deadline: float | None) -> Iterator[None]:
    token = _deadline.set(inf if deadline is None else deadline)
    try:
        yield
    finally:
        _deadline.reset(token)


def current_deadline() -> float:
    return _deadline.get()


def check_time() -> None:
    if monotonic() > _deadline.get():
        raise OutOfTime
