"""A progress bar, on a terminal and on long runs only."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

PATIENCE = 0.5  # seconds; a shorter run does not even pay for the import


def with_bar(results: Iterator[T], total: int, unit: str = "claim") -> Iterator[T]:
    start = monotonic()
    for done, result in enumerate(results, 1):
        yield result
        if done < total and monotonic() - start > PATIENCE and sys.stderr.isatty():
            from tqdm import tqdm

            yield from tqdm(results, total=total, initial=done, unit=unit, leave=False)
