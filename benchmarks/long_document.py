"""Time the reading and the checking of a long LaTeX document.

    .venv/bin/python benchmarks/long_document.py [PAGES ...]

Times are processor seconds. Each page has its own weight matrix and definitions, so that no step
repeats an earlier one.
"""

import resource
import sys
from collections import Counter
from time import process_time

from blueproof.checking import check_scripts
from blueproof.documents import read_document
from blueproof.options import Options

PREAMBLE = r"""
\newcommand{\bX}{\mathbf{X}} \newcommand{\inv}[1]{\left(#1\right)^{-1}} \DeclareMathOperator{\Var}{Var}
% proof: let X : n x k, full column rank
% proof: let beta : k x 1
% proof: let sigma : scalar, positive
% proof: let u : n x 1, random, mean 0, variance sigma^2 I
The model is $y = \bX\beta + u$.
"""
PROSE = (
    r"The columns of $\bX$ hold the regressors, and $n$ counts the observations in the sample at hand. " * 12
)
PAGE = r"""
\section{Weights, number @}
% proof: let W_@ : n x n, positive definite
PROSE Let $A_{@} = \inv{\bX' W_{@} \bX} \bX' W_{@}$, so that $A_{@} \bX = I$. The estimator is
\begin{align}
  \hat\beta_{@} &= A_{@} y \\
    &= \inv{\bX' W_{@} \bX} \bX' W_{@} (\bX\beta + u) \\
    &= \beta + A_{@} u && \text{(multiply out)},
\end{align}
and $\mathbb{E}[\hat\beta_{@}] = \beta$. PROSE Its variance is
\begin{align}
  \Var(\hat\beta_{@}) &= A_{@} \Var(u) A_{@}' \\
    &= \sigma^2 \inv{\bX' W_{@} \bX} \bX' W_{@}^2 \bX \inv{\bX' W_{@} \bX}.
\end{align}
The residuals $e_{@} = y - \bX\hat\beta_{@}$ have
\[ \bX' W_{@} e_{@} = \bX' W_{@} (I - \bX A_{@}) y = 0. \]
""".replace("PROSE", PROSE)


def main(counts: list[int]) -> None:
    print("pages    kB  steps  read (s)  bare (s)  check (s)  ms a step  peak (MB)")
    for pages in counts:
        text = PREAMBLE + "".join(PAGE.replace("@", str(page)) for page in range(pages))
        start = process_time()
        read_document(text.replace("% proof:", "%"), "long.tex")
        guessed = process_time()
        script = read_document(text, "long.tex")
        read = process_time()
        report = check_scripts([script], Options())
        checking = process_time() - read
        verdicts = Counter(step.verdict for claim in report.claims for step in claim.steps)
        steps = verdicts["proved"] + verdicts["tested"]
        assert report.ok and steps == 8 * pages, verdicts
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
            2**20 if sys.platform == "darwin" else 2**10
        )
        print(
            f"{pages:5} {len(text) / 1000:5.0f} {steps:6} {read - guessed:9.2f} {guessed - start:9.2f}"
            f" {checking:10.1f} {1000 * checking / steps:10.1f} {peak:10.0f}"
        )


if __name__ == "__main__":
    main([int(pages) for pages in sys.argv[1:]] or [25, 100])
