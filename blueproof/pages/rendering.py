"""Fill the templates. They escape all that they are given, except what the filters here have made."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from blueproof.explaining.records import OPENINGS, ROLES, Explanation
from blueproof.pages import typesetting
from blueproof.pages.plots import error_plot, slope
from blueproof.results import StatementError
from blueproof.terminal import HELP, escaped, remarks

SIGNATURE = "<!doctype html>\n<!-- Written by blueproof, which may replace this file. -->\n"
# A verdict has a word and a mark as well as a colour.
MARKS = {"proved": "✓", "tested": "≈", "refuted": "✗", "invalid": "✗", "undecided": "?", "skipped": "–"}
FEWEST_FOR_CONTENTS = 6


def page(
    explanations: Sequence[Explanation],
    title: str,
    *,
    summary: str = "",
    notes: Sequence[str] = (),
    errors: Sequence[StatementError] = (),
) -> str:
    """A whole document, which starts with `SIGNATURE`. `summary` and `notes` are plain text for its head."""
    checked = [each for each in explanations if each.result.was_checked]
    numbered = list(zip(_anchors(checked), checked, strict=True))
    topics = [(name, [*group]) for name, group in groupby(numbered, lambda pair: topic(pair[1].result.file))]
    return SIGNATURE + templates().get_template("page.html").render(
        title=title,
        summary=summary,
        notes=notes,
        errors=errors,
        topics=topics,
        explanations=explanations,
        has_contents=len(checked) >= FEWEST_FOR_CONTENTS,
    )


def fragment(
    explanations: Sequence[Explanation],
    *,
    summary: str = "",
    notes: Sequence[str] = (),
    errors: Sequence[StatementError] = (),
) -> str:
    """For a notebook. Its styles reach nothing outside it, and it takes its colours from around it."""
    template = templates().get_template("fragment.html")
    return template.render(explanations=explanations, summary=summary, notes=notes, errors=errors)


def topic(file: str) -> str:
    """A file's name as a heading."""
    return Path(file).stem.replace("_", " ").capitalize()


def _anchors(explanations: Sequence[Explanation]) -> list[str]:
    """A label, so that links survive a new edition; with a number, where it is missing or taken."""
    taken: dict[str, None] = {}
    for number, each in enumerate(explanations, 1):
        label = each.result.label
        taken[label if label and label not in taken else f"claim:{number}"] = None
    return list(taken)


def _visible(value: object) -> object:
    """Control and direction marks could make a user's text look like something else."""
    return escaped(value) if type(value) is str else value


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(typesetting.FILTERS, plot=error_plot, slope=slope, remarks=remarks)
    environment.globals.update(MARKS=MARKS, ROLES=ROLES, OPENINGS=OPENINGS, HELP=HELP)
    return environment
