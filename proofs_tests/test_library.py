"""The library as data, and its theorems as objects. `conftest.py` adds a test for each of its claims."""

import subprocess
import sys

import pytest
import sympy

from derivations import library, theorem
from derivations.syntax.reader import read
from derivations.syntax.sympy_classes import ConditionalMean, MatrixLimit
from derivations.syntax.to_sympy import to_sympy


def test_every_claim_is_described():
    claims = [claim for script in library.scripts() for claim in script.claims]
    assert [claim.label for claim in claims] == list(dict.fromkeys(library.labels()))
    assert [claim.label for claim in claims if not (claim.title and claim.meaning)] == []


def test_only_the_section_that_is_needed_is_read():
    [script] = library.scripts(lambda label: label == "amemiya.1.4.22")
    assert {claim.section for claim in script.claims} == {"The posterior"}
    span = script.claims[0].span
    with open(span.source.name, encoding="utf-8") as file:
        assert file.readlines()[span.line - 1] == "claim amemiya.1.4.22:\n"


def test_other_claims_of_that_section_are_read_on_demand():
    [script] = library.scripts(lambda label: label == "amemiya.1.4.22")
    [whole] = library.scripts(lambda label: label in [claim.label for claim in script.claims])
    assert [claim.label for claim in script.claims if claim.steps] == ["amemiya.1.4.22"]
    assert [claim.in_full().goals for claim in script.claims] == [claim.goals for claim in whole.claims]


def test_a_theorem():
    best = theorem("1.4.16")
    assert best.source == "Amemiya (1985), Advanced Econometrics, equation 1.4.16"
    assert list(map(str, best.assumptions)) == [
        "X is full column rank",
        "Q is full column rank",
        "R is full column rank",
        "R'Q = 0",
        "C'X = I + G Q'",
    ]
    assert str(best.rhs) == "(C' - R (R'X'X R)^-1 R'X') (C' - R (R'X'X R)^-1 R'X')'"
    assert best.latex.startswith("C'C - R (R'X'X R)^{-1} R' = ")


@pytest.mark.parametrize("name", ["1.4.16", "1.4.22", "1.4.36", "amemiya.blue"])
def test_a_theorem_prints_as_a_file_that_states_it(name):
    [claim] = read(str(theorem(name))).claims
    assert [goal.relation for goal in claim.goals] == [theorem(name).statement.relation]


def test_an_unknown_theorem():
    with pytest.raises(KeyError, match=r"did you mean amemiya\.blue"):
        theorem("amemiya.blu")


@pytest.mark.parametrize(
    ("name", "kind"), [("1.4.16", sympy.MatAdd), ("1.4.22", ConditionalMean), ("1.4.36", MatrixLimit)]
)
def test_sympy_gets_an_unevaluated_equation(name, kind):
    equation = theorem(name).to_sympy()
    assert isinstance(equation, sympy.Eq)
    assert isinstance(equation.lhs, kind)
    assert equation.lhs.shape == equation.rhs.shape


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("A'A - 2I", [[8, 14], [14, 18]]),
        ("A^-1 / 2", [[-1, "1/2"], ["3/4", "-1/4"]]),
        ("x'x A", [[5, 10], [15, 20]]),
        ("A (x'x + 1) x", [[30], [66]]),
        ("[x', det(A); A, x]", [[1, 2, -2], [1, 2, 1], [3, 4, 2]]),
        ("tr(A) A[2, :]", [[15, 20]]),
        ("kron(x', ones(2))", [[1, 2], [1, 2]]),
        ("lim(s -> oo, s (I + s A)^-1)", [[-2, 1], ["3/2", "-1/2"]]),
    ],
)
def test_sympy_computes_the_same_value(expression, value):
    given = "let A : 2 x 2\nlet x : 2 x 1\nlet s : scalar, positive"
    [goal] = read(f"{given}\nclaim: {expression} = 0").claims[0].goals
    values = {
        sympy.MatrixSymbol("A", 2, 2): sympy.ImmutableMatrix([[1, 2], [3, 4]]),
        sympy.MatrixSymbol("x", 2, 1): sympy.ImmutableMatrix([1, 2]),
    }
    found = to_sympy(goal.relation.left, goal.context).subs(values).doit()
    assert sympy.Matrix(found).tolist() == [list(map(sympy.Rational, row)) for row in value]


def test_reading_a_theorem_imports_no_mathematics():
    code = "import derivations, sys; derivations.theorem('1.4.36').latex; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"sympy", "flint", "mpmath", "numpy", "numeric", "blueproof"} & set(loaded.split()) == set()
