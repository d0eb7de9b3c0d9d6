"""Explanations as `.proof` text. All that is not a statement is a comment, so the text passes `check`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from blueproof.explaining.records import ROLES, Definition, Explanation, Link, Phrase, cut, worded
from blueproof.results import HOLDING, Report
from blueproof.terminal import Terminal, counterexample_lines, escaped, remarks
from derivations.syntax import tree as t
from derivations.syntax.claims import Declaration
from derivations.syntax.printing import let_line, text

WIDEST_ALIGNED = 64  # reasons line up, except after a line that is longer than this
SILENT = Report([])  # it has no notes and no bad statements


def as_proof(explanations: Sequence[Explanation], report: Report = SILENT) -> str:
    """Each claim has a section of its own, with just the statements that it needs.

    `report` adds its notes and its bad statements.
    """
    head = [*report.notes]
    for error in report.errors:
        head += Terminal().pointer(error.excerpt, "invalid", error.message).split("\n")
    blocks = [list(_commented(head))]
    for each in explanations:
        name = each.claim.label or f"line {each.result.line}"
        blocks.append([f"section {name}"] * (len(explanations) > 1 and bool(each.chains)) + [*_lines(each)])
    return "\n\n".join("\n".join(map(escaped, lines)) for lines in blocks if lines) or "# there is no claim"


def _lines(explanation: Explanation) -> Iterator[str]:
    claim, result = explanation.claim, explanation.result
    if explanation.chains:
        yield from map(_statement, explanation.setting.names)
        yield from (f"assume {each}" for each in explanation.setting.assumptions)
        yield ""
        notes = (claim.title, claim.meaning, claim.source and f"source: {claim.source}")
        yield from (f"## {note}" for note in notes if note)
        yield from [f"# To show: {explanation.statement}"] * bool(explanation.statement)
        yield f"{'mistake' if claim.is_mistake else 'claim'} {claim.label}".rstrip() + ":"
        yield from _aligned(list(_steps(explanation)))
        yield ""
    yield from _commented(f"line {each.line} was skipped: {each.message}" for each in result.skips)
    if not result.was_checked:
        return
    if result.verdict in (*HOLDING, "skipped"):
        yield from _commented([f"{result.verdict}: {result.message}", *remarks(result), *result.notes])
    else:
        yield from _commented(Terminal().diagnostic(result).split("\n"))
    yield from _commented(_assumptions(explanation))


def _statement(name: Declaration | Definition) -> str:
    return f"define {name.name} = {name.body}" if isinstance(name, Definition) else let_line(name)


def _steps(explanation: Explanation) -> Iterator[tuple[str, str]]:
    for chain in explanation.chains:
        for at, link in enumerate(chain.links):
            head, rest = cut(link.relation, text)
            opening = f"{chain.opening} " * bool(chain.opening)
            if at:
                yield f"      {rest}", _why(link)
            elif link.verdict is None and len(chain.links) == 1:
                yield f"    {opening}{link.relation}", ""
            elif head:
                yield f"    {opening}{head}", ""
                yield f"      {rest}", _why(link)
            else:
                yield f"    {opening}{rest}", _why(link)


def _why(link: Link) -> str:
    verdict = [] if link.verdict in (None, "proved") else [f"{link.verdict}"]
    reasons = "; ".join([*verdict, *(_quoted(reason.says) for reason in link.reasons)])
    return f"{reasons} [author: {link.comment}]".lstrip() if link.comment else reasons


def _aligned(lines: list[tuple[str, str]]) -> Iterator[str]:
    column = max((len(code) for code, why in lines if why and len(code) <= WIDEST_ALIGNED), default=0)
    return (f"{code:{column}}   # {why}" if why else code for code, why in lines)


def _assumptions(explanation: Explanation) -> Iterator[str]:
    if explanation.assumptions:
        yield from ("", "Why each assumption?")
    ranked = sorted(explanation.assumptions, key=lambda each: list(ROLES).index(each.role))
    for role, group in groupby(ranked, lambda each: each.role):
        yield f"{ROLES[role]}:"
        for each in group:
            found = each.counterexample
            yield f"  {_quoted(each.says)}" + ". Without it:" * bool(found)
            yield from (f"  {line}" for line in (counterexample_lines(found) if found else ()))


def _quoted(phrase: Phrase) -> str:
    def formula(node: t.Node) -> str:
        return f"`{node}`"

    return worded(phrase, formula)


def _commented(lines: Iterable[str]) -> Iterator[str]:
    return (f"# {line}".rstrip() for line in lines)
