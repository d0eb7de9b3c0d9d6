"""Places in a user's text, and the error that points at one."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    text: str = field(repr=False)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer(r"\r\n?|\n", self.text))]

    def line(self, number: int) -> str:
        starts = self.line_starts
        end = starts[number] if number < len(starts) else None
        return self.text[starts[number - 1] : end].rstrip("\r\n")


class Span(NamedTuple):
    """The characters `source.text[start:end]`. Lines and columns count from 1."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return bisect_right(self.source.line_starts, self.start)

    @property
    def column(self) -> int:
        return self.start - self.source.line_starts[self.line - 1] + 1

    def to(self, last: Span) -> Span:
        return Span(self.source, self.start, last.end) if last.source is self.source else self


NOWHERE = Span(Source("", ""), 0, 0)

# syntax, name: the text could not be read.       unsupported, limit: it asks for more than we offer.
# shape, meaning: it was read, and means nothing.  ambiguous: it has two meanings, so it gets no verdict.
# scope: it rests on an earlier statement that was bad.
Fault = Literal["syntax", "name", "unsupported", "limit", "shape", "meaning", "ambiguous", "scope"]


class InputError(Exception):
    """What is wrong with a piece of input, and where."""

    def __init__(self, fault: Fault, message: str, span: Span) -> None:
        super().__init__(fault, message, span)
        self.fault = fault
        self.message = message
        self.span = span

    def __str__(self) -> str:
        return self.message
