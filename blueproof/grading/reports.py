"""A gradebook as a table for a spreadsheet, and as a summary for the teacher."""

from __future__ import annotations

import io
from collections import Counter
from collections.abc import Iterator, Sequence

from blueproof.grading.records import RESULTS, Grade, Gradebook
from blueproof.quoting import clipped
from blueproof.terminal import escaped

COLUMNS = ("submission", "claim", "result", "line", "message")
CSV_SIGNATURE = ",".join(COLUMNS) + "\r\n"
# The repair's verb, and what the student did to need it.
_SLIPS = {"add": "dropped", "drop": "slipped in", "flip": "flipped", "swap": "swapped", "change": "changed"}
_SLIPS |= {"replace": "mistook", "move": "misplaced", "reverse": "reversed"}


def as_csv(book: Gradebook) -> str:
    """No cell acts as a formula: one that would is given an apostrophe in front."""
    from defusedcsv import csv

    table = io.StringIO()
    cells = ((it.submission, it.claim, it.result, str(it.line or ""), it.message) for it in book.grades)
    # A spreadsheet skips the white space before a formula, and the guard does not.
    csv.writer(table).writerows([COLUMNS, *([escaped(cell).strip() for cell in row] for row in cells)])
    return table.getvalue()


def as_text(book: Gradebook) -> str:
    """A line for each grade but a plain `correct`, then the counts, then the slips that recur."""
    lines = [
        f"{it.submission}{f':{it.line}' if it.line else ''}: {it.result}: `{it.claim}`: {it.message}"
        for it in book.grades
        if it.message
    ]
    blocks = [lines, [*_counts(book)], [*_slips(book.grades)], [_total(book)]]
    return "\n\n".join("\n".join(map(escaped, block)) for block in blocks if block)


def _counts(book: Gradebook) -> Iterator[str]:
    counts = Counter((each.claim, each.result) for each in book.grades)
    width = max(map(len, ["claim", *book.statements]))
    yield "  ".join([f"{'claim':{width}}", *RESULTS])
    for label in book.statements:
        yield "  ".join([f"{label:{width}}", *(f"{counts[label, it]:{len(it)}}" for it in RESULTS)])


def _slips(grades: Sequence[Grade]) -> Iterator[str]:
    """Two slips are the same if the same edit mends them into the same line, in whatever notation."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for each in grades:
        if each.diagnosis and each.diagnosis.suggestions:
            repair = each.diagnosis.suggestions[0]
            verb, _, what = repair.edit.partition(" ")
            slip = f"{_SLIPS[verb]} {what}" if verb in _SLIPS else "wrote a false line"
            words = f"{slip} in `{each.claim}`, where it should read `{clipped(repair.text)}`"
            groups.setdefault((each.claim, slip, "".join(repair.text.split())), []).append(words)
        elif each.diagnosis and each.diagnosis.steps:
            step = each.diagnosis.steps[0].text
            groups.setdefault((each.claim, step), []).append(f"wrote `{clipped(step)}` in `{each.claim}`")
    yield from ["slips, the commonest first:"] * bool(groups)
    yield from (f"{len(group):5} {group[0]}" for group in sorted(groups.values(), key=len, reverse=True))


def _total(book: Gradebook) -> str:
    count, results = len(book.by_submission), Counter(each.result for each in book.grades)
    tally = ", ".join(f"{results[each]} {each}" for each in RESULTS if results[each])
    return f"graded {count} submission{'s' * (count != 1)}: {tally}"
