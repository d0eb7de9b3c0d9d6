"""Damaged input gets a script with errors in it: no traceback, and no endless work."""

import re
import sys
from contextlib import contextmanager
from pathlib import Path

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from blueproof.documents import draft_declarations, read_document
from derivations import library
from derivations.syntax.reader import read

EXAMPLES = Path(__file__).parents[1] / "examples"
DOCUMENTS = {
    path.name: path.read_text()
    for path in sorted(EXAMPLES.iterdir())
    if path.suffix in (".tex", ".qmd", ".ipynb")
}
SECTIONS = [part for path in library.files() for part in re.split(r"(?m)^(?=section)", path.read_text())]
PIECE = re.compile(r"\\[a-zA-Z]+|\w+|\s+|.")
WORDS = r"""
    0 1 1e9 I I_ T x n oo -> => <=> != is and for all let define assume claim section index scalar
    sum lim argmin at grad E Var Cov tr diag ones unit kron independent normal mean variance N chi2
    \frac \sqrt \sum \lim \hat \left( \right) \text \mathbf \top \\ \[ \] $$ ``` \tag \to \arg \partial
    \begin{align} \end{align} \begin{bmatrix} \end{bmatrix} \newcommand \def #1 \underbrace \big \mid
    \left. \right|_ \perp \nabla --> \def\a{\a\a}\a \newcommand{\b}[1]{\b{#1#1}}\b
"""
CHARACTERS = "()[]{}'^_,;:|=<>~+-*/#$%&\\\"`.!\n\r\t\0\ufeff²⁻½٣βΣ′≤√∑×"
SPLINTERS = [*CHARACTERS, *WORDS.split(), "% proof: ", "<!-- proof: "]
MOST_CALLS = 3_000_000  # of functions, for a few pages: counted, so that no machine is too slow
FUZZING = settings(
    max_examples=100, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


def damaged(written, chance):
    pieces = PIECE.findall(written)
    for _ in range(chance.choice((1, 3, 10, 30))):
        at, elsewhere = (chance.randint(0, len(pieces)) for _ in range(2))
        added = chance.choice(
            (
                [],
                pieces[elsewhere : elsewhere + 5],
                [f"{chance.choice(SPLINTERS)} "],
                [chance.choice(SPLINTERS)],
            )
        )
        pieces[at : at + chance.choice((0, 1, 1, 3))] = added
    return "".join(pieces)


@contextmanager
def bounded_work():
    calls = iter(range(MOST_CALLS))

    def count(*_):
        assert next(calls, None) is not None, "reading does not come to an end"

    before = sys.gettrace()
    sys.settrace(count)
    try:
        yield
    finally:
        sys.settrace(before)


def assert_points_into_its_source(script):
    steps = [step for claim in script.claims for step in claim.steps]
    errors = [*script.errors, *(claim.error for claim in script.claims), *(step.goal for step in steps)]
    for error in (each for each in errors if isinstance(each, Exception)):
        assert error.message
        assert 0 <= error.span.start <= error.span.end <= len(error.span.source.text)


CHANCES = st.randoms(use_true_random=True)


@FUZZING
@given(st.sampled_from(SECTIONS), CHANCES)
def test_damaged_proofs(section, chance):
    with bounded_work():
        assert_points_into_its_source(read(damaged(section, chance)))


@FUZZING
@given(
    st.sampled_from(["claim: ", "let ", "assume ", "define "]),
    st.lists(st.sampled_from([*SPLINTERS, *"AAAi "]) | st.text(max_size=2)),
)
def test_any_statement(keyword, pieces):
    with bounded_work():
        script = read(f"let A : n x n\nlet x : n x 1\nlet i : index n\n{keyword}{' '.join(pieces)}")
    assert_points_into_its_source(script)


@settings(FUZZING, max_examples=40)
@given(st.sampled_from(sorted(DOCUMENTS)), CHANCES)
def test_damaged_documents(name, chance):
    with bounded_work():
        assert_points_into_its_source(read_document(damaged(DOCUMENTS[name], chance), name))


@FUZZING
@given(
    st.sampled_from(["a.tex", "a.md", "a.lyx"]),
    st.lists(st.sampled_from([*SPLINTERS, *"AABx==="]), min_size=3),
)
@example("a.tex", [r"\big{}", "A", "x"])
def test_any_formula_in_a_document(name, pieces):
    formula = f"\\[ A = {' '.join(pieces)} \\]"
    written = f"\\begin_inset Formula {formula}\n\\end_inset\n" if name.endswith("lyx") else formula
    with bounded_work():
        assert_points_into_its_source(read_document(written, name))
        assert read(draft_declarations(written, name)).errors == ()
