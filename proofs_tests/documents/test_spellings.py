"""Plain text, Unicode and LaTeX give one tree, in a `.proof` file and in a document."""

import subprocess
import sys

import pytest

from blueproof.documents import read_document
from derivations.syntax.printing import text
from derivations.syntax.reader import read
from derivations.syntax.tree import walk

SCOPE = read("""
let X : n x k
let A, B, S_12 : n x n
let y, u, y_star : n x 1
let beta, beta_hat, beta_hat_1, b_OLS : k x 1
let sigma, s : scalar
let epsilon : n x 1, random, mean 0, variance A
let i, j : index n
""").scope

SPELLINGS = [
    (r"X^\top y", "X'y"),
    (r"X^{\mathrm{T}} y", "X'y"),
    (r"X^\mathsf{T}y", "X'y"),
    (r"X^{\prime}y", "X'y"),
    (r"X^{'}y", "X'y"),
    (r"X^{t}y", "X'y"),
    ("Xᵀy − X’u", "X'y - X'u"),
    (r"\mathbf{AB}'", "A B'"),
    (r"\boldsymbol{X^\top X}", "X'X"),
    (r"A^{-T}", "(A^-1)'"),
    (r"A^{-1\prime}", "(A^-1)'"),
    ("A⁻¹ B²", "A^-1 B^2"),
    (r"X^{+}", "pinv(X)"),
    (r"\widehat{\boldsymbol\beta}", "beta_hat"),
    (r"\boldsymbol{\hat\beta}_1", "beta_hat_1"),
    (r"\hat{\beta_1}", "beta_hat_1"),
    (r"\hat\beta'_1", "beta_hat_1'"),
    ("β̂₁", "beta_hat_1"),
    ("beta_hat + beta", "beta_hat + beta"),
    (r"b_{\mathrm{OLS}} + b^{OLS}", "b_OLS + b_OLS"),
    (r"y^{*\prime} y^*", "y_star'y_star"),
    (r"S_{1,2}", "S_12"),
    (r"\frac{1}{n} X'X", "(1 / n) X'X"),
    (r"\frac12 s", "(1 / 2) s"),
    (r"{s \over \sigma}", "s / sigma"),
    (r"\sqrt{s} \cdot e^{-s}", "sqrt(s) exp(-s)"),
    (r"\left\{ A + \big[ B \big] \right\} y", "(A + B) y"),
    (r"I_{n \times n} + \mathbf{I}_n", "I_n + I_n"),
    (r"\mathbf{1}_n' y", "ones(n)'y"),
    ("𝟏'y", "ones(n)'y"),
    (r"\begin{bmatrix} A & X \\ X' & 0 \end{bmatrix}", "[A, X; X', 0]"),
    (r"\left( \begin{array}{c} y \\ u \\ \end{array} \right)", "[y; u]"),
    (r"\begin{vmatrix} A & B \\ B & A \end{vmatrix}", "det([A, B; B, A])"),
    (r"2 |A| |B| \, |s|", "2 det(A) det(B) abs(s)"),
    (r"\|y\|_2^2 + ||u||^2", "norm(y)^2 + norm(u)^2"),
    (r"\langle y, u \rangle", "y'u"),
    (r"A \otimes X'X", "kron(A, X'X)"),
    (r"\operatorname{Tr} AB + \text{trace}\{A\}", "tr(A B) + tr(A)"),
    (r"\ln |A| + \log\det B", "log(det(A)) + log(det(B))"),
    (r"\mathbb{E}[\varepsilon \mid X] + \mathcal{E} A\epsilon", "E[epsilon | X] + E[A epsilon]"),
    (r"V(\epsilon) + \mathrm{Cov}(\epsilon)", "Var[epsilon] + Var[epsilon]"),
    (r"A_{ij} + (X X')^{-1}_{jj}", "A[i, j] + ((X X')^-1)[j, j]"),
    (r"\sum_{i=1}^n y_i^2 - u_i + s", "sum(i, y[i]^2 - u[i]) + s"),
    (r"\frac{\partial y'Ay}{\partial y}", "grad(y'A y, y)"),
    (r"\frac{\partial^2 y'Ay}{\partial y \partial y'}", "hess(y'A y, y)"),
    (r"\nabla_y \, y'u", "grad(y'u, y)"),
    (r"\arg\min_{\beta} \|y - X\beta\|^2", "argmin(beta, norm(y - X beta)^2)"),
    (r"\lim_{s \to 0} (A + s B)", "lim(s -> 0, A + s B)"),
    (r"\underbrace{X'X}_{= I} \textcolor{red}{\beta}", "X'X beta"),
]


def relation_in_a_statement(spelling):
    [claim] = read(f"claim: {spelling} = 0", scope=SCOPE).claims
    assert claim.error is None
    return claim.goals[0].relation


def relation_in_a_document(spelling, preamble=""):
    [claim] = read_document(f"{preamble}\n$$ {spelling} = 0 $$", "notes.tex", SCOPE).claims
    assert claim.goals, claim.error or claim.steps[0].goal
    return claim.goals[0].relation


@pytest.mark.parametrize("reader", [relation_in_a_statement, relation_in_a_document])
@pytest.mark.parametrize(("spelling", "plain"), SPELLINGS)
def test_a_spelling_gives_the_tree_of_its_plain_form(reader, spelling, plain):
    assert reader(spelling) == relation_in_a_statement(plain)


@pytest.mark.parametrize(
    ("preamble", "spelling", "plain"),
    [
        (r"\newcommand{\inv}[1]{#1^{-1}}", r"\inv A \inv{(A + B)}", "A^-1 (A + B)^-1"),
        (r"\newcommand\pow[2][2]{#2^{#1}}", r"\pow{A} \pow[3]{B}", "A^2 B^3"),
        (r"\def\q#1#2{#1' #2 #1}", r"\q yA", "y'A y"),
        (r"\renewcommand{\top}{2}", r"A^\top", "A^2"),
        (r"\DeclareMathOperator*{\spur}{tr}", r"\spur(A)", "tr(A)"),
        (r"\DeclarePairedDelimiter{\norm}{\lVert}{\rVert}", r"\norm*{y}", "norm(y)"),
        (r"\let\old\hat \renewcommand{\hat}[1]{\old{\bm{#1}}}", r"\hat\beta", "beta_hat"),
        (r"\newcommand{\M}{A} \providecommand{\M}{B}", r"\M", "A"),
        (r"$\newcommand{\M}{A}$", r"\M", "A"),
    ],
)
def test_macros(preamble, spelling, plain):
    assert relation_in_a_document(spelling, preamble) == relation_in_a_statement(plain)


def test_latex_declares_names_too():
    script = read("let \\hat{\\beta}_1 : k \\times 1\nlet \\Sigma : k × k\nclaim: Sigma beta_hat_1 = 0")
    assert text(script.claims[0].goals[0].relation) == "Sigma beta_hat_1 = 0"


@pytest.mark.parametrize(
    ("spelling", "parts"),
    [
        (r"\mathbf{X}^\top\mathbf{y}", {r"\mathbf{X}", r"\mathbf{X}^\top", r"\mathbf{y}"}),
        (r"\inv{A}\,AB", {r"\inv{A}", "A", "B", r"\inv{A}\,AB"}),
        (r"\frac{y'u}{s^2}", {"y'u", "y'", "s^2", r"\frac{y'u}{s^2}"}),
        (r"\left( A + B \right)^{-1}", {r"\left( A + B \right)", r"\left( A + B \right)^{-1}"}),
    ],
)
def test_parts_keep_the_text_of_their_author(spelling, parts):
    relation = relation_in_a_document(spelling, r"\newcommand{\inv}[1]{#1^{-1}}")
    assert parts <= {part.span.text for part in walk(relation.left)}


def test_a_plain_check_loads_no_latex_or_documents():
    code = (
        "import sys, blueproof; blueproof.check('let A : n x n # \\\\top\\nclaim: A = A');"
        "sys.exit(any('latex' in name or 'documents' in name or 'markdown' in name for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
