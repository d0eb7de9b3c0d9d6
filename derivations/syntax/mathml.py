"""LaTeX from `printing`, as MathML that a browser sets with no script and no download.

>>> mathml("A + B")
'<math ...><mi>A</mi></math><wbr><math ...>+</mo><mi>B</mi></math>'
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from html import escape

from math_core import LatexError, LatexToMathML

_CONVERTER = LatexToMathML(fancy_error=False)
_TOKEN = re.compile(r"\\left[.(]|\\right[)|]|\\[A-Za-z]+|\\.|.")
_OPENS = ("{", r"\left(", r"\left.", r"\begin", r"\lvert", r"\lVert")
_CLOSES = ("}", r"\right)", r"\right|", r"\end", r"\rvert", r"\rVert")
_SIGNS = ("+", "-", "=", "<", ">", r"\geq", r"\leq", r"\neq", r"\sim")
_LONG = 12  # symbols; only a piece that is longer breaks between factors or inside brackets


@lru_cache(4096)
def mathml(latex: str) -> str:
    """Safe to put in HTML. Browsers do not break a formula, so it comes in pieces that can wrap."""
    # A font's prime is already small and raised. As a superscript it would be so twice over.
    latex = latex.replace("'", r"{\prime}")
    try:
        pieces = (
            # After nothing, a sign would be set as a unary one.
            _CONVERTER.convert_with_local_state("{}" * bool(at) + piece, displaystyle=True)
            for at, piece in enumerate(_pieces(latex))
        )
        return "<wbr>".join(pieces).replace('<math display="block">', '<math displaystyle="true">')
    except LatexError:
        return f"<code>{escape(latex)}</code>"


def _pieces(latex: str) -> Iterator[str]:
    start = groups = brackets = symbols = 0
    for found in _TOKEN.finditer(latex):
        token, at = found[0], found.start()
        is_gap = not groups and latex[at - 1 : at] == " " and not latex[:at].rstrip().endswith(_SIGNS)
        if is_gap and (symbols > _LONG or (token in _SIGNS and not brackets)):
            yield latex[start:at]
            start, symbols = at, 0
        groups += (token in _OPENS) - (token in _CLOSES)
        brackets += (token in "([") - (token in ")]")
        symbols += token not in (" ", "{", "}", "^", "_", r"\prime")
    yield latex[start:]
