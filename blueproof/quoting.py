"""Quote a user's text, never more than 200 characters of it at once."""

from __future__ import annotations

import re

from blueproof.results import Excerpt
from derivations.syntax.source import Span

LONGEST_QUOTE = 200


def clipped(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 3] + "..."


def with_short_quotes(message: str) -> str:
    return re.sub(r"`([^`]*)`", lambda quote: f"`{clipped(quote[1])}`", message)


def as_written(span: Span) -> str:
    """On one line, without the comments of the lines that it crosses."""
    return clipped(" ".join(re.sub(r"#.*", "", span.text).split()))


def excerpt(span: Span, note: str = "") -> Excerpt:
    """The first line of the span, or as much as fits of that line around it."""
    line, start = span.source.line(span.line), span.column - 1
    end = min(start + span.end - span.start, len(line))
    if span.end - span.start > end - start:
        end = start + len(line[start:].partition("#")[0].rstrip())
    skipped = max(0, min(start - LONGEST_QUOTE // 4, len(line) - LONGEST_QUOTE))
    text = clipped("..." + line[skipped + 3 :] if skipped else line)
    start, end = start - skipped, min(end - skipped, len(text))
    return Excerpt(
        span.source.name, span.line, span.column, text, start, max(end, start + 1), note, span.source.cell
    )
