"""Results as GitHub workflow commands, which a pull request shows beside the lines that they name."""

from __future__ import annotations

from collections.abc import Iterator

from blueproof.results import Excerpt, Report
from blueproof.terminal import Terminal, escaped, summary

_IN_MESSAGE = {"%": "%25", "\n": "%0A"}
_IN_PROPERTY = {**_IN_MESSAGE, ":": "%3A", ",": "%2C"}


def commands(report: Report, *, show_skipped: bool = False) -> Iterator[str]:
    """Every line but the last is one command, so that nothing from a user's file can start another."""
    terminal = Terminal()
    yield from (
        _command("notice", "blueproof", "\n".join(map(escaped, it.split("\n")))) for it in report.notes
    )
    for error in report.errors:
        yield _command(
            "error", "invalid", terminal.pointer(error.excerpt, "invalid", error.message), error.excerpt
        )
    for claim in report.claims:
        if not claim.ok:
            yield _command("error", claim.verdict, terminal.diagnostic(claim), claim.excerpt)
        for step in claim.skips:
            if step.is_question or show_skipped:
                level = "warning" if step.is_question else "notice"
                yield _command(level, "skipped", escaped(step.message), step.excerpt)
    yield summary(report)


def _command(level: str, title: str, message: str, at: Excerpt | None = None) -> str:
    properties: dict[str, object] = {"title": title}
    if at:
        properties["file"] = escaped(at.file)
    if at and at.cell is None:
        # A line of a notebook's cell is no line of its file. The message names both.
        properties |= {"line": at.line, "col": at.column, "endColumn": at.column + at.end - at.start}
    listed = ",".join(
        f"{key}={str(value).translate(str.maketrans(_IN_PROPERTY))}" for key, value in properties.items()
    )
    return f"::{level} {listed}::{message.translate(str.maketrans(_IN_MESSAGE))}"
