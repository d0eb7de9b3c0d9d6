"""The error on the way to a limit, on logarithmic axes, as SVG that takes the page's colours."""

from __future__ import annotations

import re
from io import StringIO
from math import log10

from markupsafe import Markup

from blueproof.explaining.records import Approach
from blueproof.pages.typesetting import formula

_INK = "#010203"  # stands for the colour of the text around the plot
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def error_plot(approach: Approach) -> Markup:
    # Most pages have no limit, and matplotlib takes longer to import than they take to make.
    from matplotlib import rc_context, ticker
    from matplotlib.figure import Figure

    distances, errors = zip(*approach.points, strict=True)
    name = formula(approach.variable).striptags()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "blueproof", "text.parse_math": False}):
        figure = Figure(figsize=(4.4, 3), layout="constrained")
        axes = figure.subplots()
        axes.loglog(distances, errors, "o-", color=_INK, markersize=4, linewidth=1)
        axes.set_xlabel(name if approach.target is None else f"distance of {name} from its limit", color=_INK)
        axes.set_ylabel("largest entry of the error", color=_INK)
        axes.legend([f"slope {slope(approach)}"], frameon=False, labelcolor=_INK)
        axes.grid(color=_INK, alpha=0.15)
        axes.tick_params(colors=_INK)
        axes.minorticks_off()
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[:].set_color(_INK)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(ticker.FuncFormatter(_power_of_ten))
        drawn = StringIO()
        figure.savefig(drawn, format="svg", transparent=True)
    svg = drawn.getvalue()
    # A page may hold many plots, so the ids that nothing refers to must go. So must a style sheet for `*`.
    svg = re.sub(
        r'<metadata>.*?</metadata>|<style.*?</style>| id="[\w.]+_\d+"',
        "",
        svg[svg.index("<svg") :],
        flags=re.S,
    )
    return Markup(svg.replace(_INK, "currentColor"))


def slope(approach: Approach) -> str:
    return f"{approach.slope:.2f}".replace("-", "−")


def _power_of_ten(value: float, _: object) -> str:
    return "10" + str(round(log10(value))).translate(_SUPERSCRIPTS)
