"""Explanations as `align*` environments, which need only amsmath and amssymb."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from blueproof.explaining.records import OPENINGS, Explanation, Link, cut, worded
from blueproof.results import Report
from blueproof.terminal import escaped
from derivations.syntax.printing import latex

# A reason goes beside its step only if both are short, since an alignment cannot break a line.
WIDEST_ROW = 80
_SPECIAL = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
)


def as_latex(explanations: Sequence[Explanation], report: Report) -> str:
    blocks = [[f"% line {error.line} (invalid): {error.message}"] for error in report.errors]
    blocks += (list(_lines(each)) for each in explanations)
    return "\n\n".join("\n".join(map(escaped, lines)) for lines in blocks)


def _lines(explanation: Explanation) -> Iterator[str]:
    claim, result = explanation.claim, explanation.result
    name = claim.label or f"line {result.line}"
    yield f"% {name} ({result.verdict})" + f": {claim.title}" * bool(claim.title)
    if explanation.chains:
        *rows, last = _rows(explanation)
        yield from (r"\begin{align*}", *(rf"  {row} \\" for row in rows), f"  {last}", r"\end{align*}")


def _rows(explanation: Explanation) -> Iterator[str]:
    links = [link for chain in explanation.chains for link in chain.links]
    widest = max(len(cut(link.relation, str)[1]) for link in links)
    wordiest = max(sum(len(worded(it.says, str)) for it in link.reasons) for link in links)
    for chain in explanation.chains:
        if (head := cut(chain.links[0].relation, latex)[0]) or chain.opening:
            yield f"& {OPENINGS[chain.opening]} {head}".replace("  ", " ").rstrip()
        for link in chain.links:
            row, why = rf"&\quad {cut(link.relation, latex)[1]}", _why(link)
            if why and widest + wordiest <= WIDEST_ROW:
                yield rf"{row} && \text{{{'; '.join(why)}}}"
            else:
                yield from (row, *(rf"&\qquad\quad \text{{{each}}}" for each in why))


def _why(link: Link) -> list[str]:
    verdict = [] if link.verdict in (None, "proved") else [f"{link.verdict}"]
    reasons = [worded(it.says, lambda node: f"${latex(node)}$", _plain) for it in link.reasons]
    return [*verdict, *reasons]


def _plain(words: str) -> str:
    return words.translate(_SPECIAL)
