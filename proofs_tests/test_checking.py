"""From text to verdicts, through `blueproof.check`."""

import json
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction

import pytest

import blueproof
from blueproof import check, judging
from blueproof.checking import check_scripts
from blueproof.options import Options
from derivations.prover import strategy
from derivations.syntax.reader import read
from derivations.syntax.source import InputError
from numeric import Examiner, Finding

SQUARE = "let A, B, C : n x n\n"
TALL = "let Q : K x q, full column rank\nlet R : K x (K - q)\n"


def only_claim(text, **options):
    [claim] = check(text, **options).claims
    return claim


@pytest.fixture
def no_prover(monkeypatch):
    monkeypatch.setattr(judging, "prove", lambda *arguments: None)


@pytest.mark.parametrize(
    ("given", "body", "verdict", "caught"),
    [
        (SQUARE, "(AB)' = B'A'", "proved", False),
        (SQUARE, "(AB)' = A'B'", "refuted", True),
        (SQUARE + "assume AB = BA\n", "(AB)' = A'B'", "proved", False),
        (TALL, "QQ = Q", "invalid", True),
        (TALL, "(QQ')^-1 QQ' = I", "invalid", True),
        (TALL, "(Q'Q)^-1 Q'Q = I", "proved", False),
        (SQUARE + "assume tr(A) = 1\nassume tr(A) = 2\n", "A = B", "invalid", True),
        (SQUARE, "A = Z", "invalid", False),
        (SQUARE, "A = (B", "invalid", False),
        (SQUARE, "plim(A) = B", "invalid", False),
        (SQUARE + "assume Z = 0\n", "A = B", "invalid", False),
        (
            "let m : scalar\nlet x : scalar, random, mean m\n",
            "argmin(m, E[(x - m)^2]) = 0",
            "undecided",
            False,
        ),
    ],
)
def test_verdicts(given, body, verdict, caught):
    claim, mistake = check(f"{given}claim: {body}\nmistake: {body}").claims
    assert (claim.verdict, claim.ok) == (verdict, verdict == "proved")
    assert (mistake.verdict, mistake.ok) == (verdict, caught)


@pytest.mark.parametrize(
    ("given", "body", "steps"),
    [
        (SQUARE, "(AB)'' = (B'A')' = BA = (A'B')'", ["proved", "refuted", "proved"]),
        (SQUARE, "AB = BA = AB", ["refuted", "refuted"]),
        (SQUARE + "assume AB = AC\n", "B = A^-1 AB = A^-1 AC = C", ["refuted", "proved", "proved"]),
        (SQUARE, "AB = AC => A^-1 AB = A^-1 AC => B = C", ["refuted", "proved"]),
        (SQUARE, "A = I => A = 0 => A = B", ["refuted", "undecided"]),
        (TALL, "Q = Q'' = Q'", ["proved", "invalid"]),
        (TALL, "Q = Q'' = (QQ')^-1 QQ'Q", ["undecided", "invalid"]),
    ],
)
def test_the_wrong_step_takes_the_blame(given, body, steps):
    assert [step.verdict for step in only_claim(f"{given}claim: {body}").steps] == steps


def test_a_counterexample_breaks_the_claim():
    found = only_claim(SQUARE + "claim: tr(AB) = tr(A) tr(B)").counterexample
    a, b = ([list(map(Fraction, row)) for row in found.values[name]] for name in "AB")
    positions = range(found.sizes["n"])
    left = sum(a[i][j] * b[j][i] for i in positions for j in positions)
    right = sum(a[i][i] * b[j][j] for i in positions for j in positions)
    assert left != right
    assert [side.value for side in found.sides] == [[[str(left)]], [[str(right)]]]
    assert (set(found.values), found.relevant) == ({"A", "B", "C"}, ["A", "B"])


@pytest.mark.parametrize(
    ("text", "of_claim", "of_steps"),
    [
        ("let X : n x k\nclaim: (X'X)^-1 X'X = I", ["X'X is invertible"], [[]]),
        ("let X : n x k, full column rank\nclaim: (X'X)^-1 X'X = I", [], [[]]),
        (SQUARE + "claim: B = A^-1 AB = B", [], [["A is invertible"], ["A is invertible"]]),
        ("let u, v : scalar, random, mean 0\nclaim: E[uv] = 0", ["u and v are independent"], [[]]),
    ],
)
def test_conditions(text, of_claim, of_steps):
    claim = only_claim(text)
    assert (claim.verdict, claim.conditions) == ("proved", of_claim)
    assert [step.conditions for step in claim.steps] == of_steps


@pytest.mark.parametrize("digits", [50, 200])
def test_a_pass_reports_its_numeric_check(digits):
    numeric = only_claim("let A : n x n, invertible\nclaim: A^-1' A' = I", digits=digits).numeric
    assert (numeric.library, numeric.digits) == ("mpmath", digits)
    assert numeric.instances >= 5
    assert Fraction(numeric.max_residual) <= Fraction(10) ** (10 - digits)


def test_without_a_proof_a_true_claim_is_tested(no_prover):
    text = SQUARE + "claim: (AB)' = B'A'"
    claim = only_claim(text)
    assert (claim.verdict, claim.ok) == ("tested", True)
    assert claim.numeric.searched > claim.numeric.instances
    assert not check(text, require_proof=True).ok


def test_a_proof_needs_a_true_instance(monkeypatch):
    for name in ("screen", "confirm", "search"):
        monkeypatch.setattr(Examiner, name, lambda *arguments: Finding("no instance"))
    assert only_claim(SQUARE + "claim: (AB)' = B'A'").verdict == "undecided"


def test_a_proof_that_the_numbers_refute_never_passes(monkeypatch):
    monkeypatch.setattr(judging, "prove", lambda *arguments: object())
    monkeypatch.setattr(Examiner, "screen", lambda *arguments: Finding("holds", instances=2))
    for claim in check(SQUARE + "claim: AB = BA\nmistake: AB = BA").claims:
        assert (claim.verdict, claim.ok, claim.message) == ("undecided", False, judging.DISAGREEMENT)


def test_a_claim_that_fails_at_an_early_edge_is_spared_the_costly_rounds(monkeypatch):
    monkeypatch.setattr(strategy, "_generalising", lambda *arguments: pytest.fail("a costly round began"))
    assert only_claim("let X : n x k\nassume n > k\nclaim: X'X is positive definite").verdict == "refuted"


@pytest.mark.parametrize("wanted", [True, False])
def test_only_caught_mistakes_can_go_without_a_diagnosis(wanted):
    script = read(SQUARE + "mistake: (AB)' = A'B'\nclaim: (AB)' = A'B'")
    mistake, claim = check_scripts([script], Options(diagnose_mistakes=wanted)).claims
    assert (mistake.ok, bool(mistake.suggestions), bool(claim.suggestions)) == (True, wanted, True)


@pytest.mark.parametrize("error", [ZeroDivisionError, RecursionError])
def test_an_internal_error_costs_one_claim(monkeypatch, error):
    def screen(examiner, goal, *rest, real=judging.Examiner.screen):
        if "B" in goal.relation.free:
            raise error
        return real(examiner, goal, *rest)

    monkeypatch.setattr(judging.Examiner, "screen", screen)
    report = check(SQUARE + "claim: B'' = B\nclaim: A'' = A")
    assert [claim.verdict for claim in report.claims] == ["undecided", "proved"]


def test_running_out_of_time():
    claim = only_claim(SQUARE + "claim: (AB)' = B'A'", timeout=1e-9)
    assert (claim.verdict, claim.message) == ("undecided", "the time limit of 1e-09 s ran out")


@pytest.mark.parametrize("only", [(), "second"])
def test_an_earlier_claim_is_a_lemma_even_when_it_is_not_selected(monkeypatch, only):
    def prove(goal, lemmas, *rest, real=judging.prove):
        return real(goal, lemmas, *rest) if lemmas or "A" in goal.relation.free else None

    monkeypatch.setattr(judging, "prove", prove)
    text = (
        SQUARE + "section a\nclaim first: A'' = A\nclaim second: B'' = B\nsection b\nclaim second.: B'' = B"
    )
    assert [claim.verdict for claim in check(text, only=only).claims][-2:] == ["proved", "tested"]


@pytest.mark.parametrize(("fault", "ok_if_strict"), [("unread", False), ("unclaimed", True)])
def test_a_skipped_step_is_neither_passed_nor_failed(fault, ok_if_strict):
    script = read(SQUARE + "claim: A'' = A = B")
    [claim] = script.claims
    first, second = claim.steps
    second = replace(second, goal=InputError(fault, "the reason", second.span))
    partly = replace(script, claims=(replace(claim, steps=(first, second), ends=()),))
    wholly = replace(script, claims=(replace(claim, steps=(), ends=(), error=second.goal),))
    report = check_scripts([partly], Options())
    assert [step.verdict for step in report.claims[0].steps] == ["proved", "skipped"]
    assert (report.claims[0].verdict, report.claims[0].message, report.ok) == ("skipped", "the reason", True)
    assert check_scripts([partly], Options(require_proof=True)).ok == ok_if_strict
    assert not check_scripts([wholly], Options()).ok


@pytest.mark.parametrize("text", ["", "# a comment", SQUARE, SQUARE + "define D = Z\nclaim: A = A"])
def test_nothing_checked_or_a_bad_statement_is_not_ok(text):
    report = check(text)
    assert (report.ok, bool(report)) == (False, False)


@pytest.mark.parametrize("pool", [ProcessPoolExecutor, ThreadPoolExecutor])
def test_an_executor_changes_no_result(pool):
    bodies = ["(AB)' = B'A'", "AB = BA", "A = [A, B]", "A = Z", "(A + B)^2 = A^2 + 2AB + B^2"]
    text = SQUARE + "".join(f"section {at}\nclaim: {body}\n" for at, body in enumerate(bodies))
    with pool(2) as executor:
        assert check(text, executor=executor) == check(text)


def test_the_attributes_are_the_keys_of_the_json():
    def same(value, data):
        if isinstance(value, list):
            return all(same(*pair) for pair in zip(value, data, strict=True))
        if isinstance(data, dict) and not isinstance(value, dict):
            return all(same(getattr(value, key), data[key]) for key in data)
        return value == data

    report = check(SQUARE + "claim good: A'' = A\nclaim swap:\n  (AB)'\n  = A'B'")
    data = json.loads(report.to_json())
    assert same(report, data)
    swap = data["claims"][1]
    assert (swap["file"], swap["line"], swap["label"], swap["steps"][0]["line"]) == ("<text>", 3, "swap", 5)


def test_a_path_is_a_file_and_a_string_is_text(tmp_path):
    path = tmp_path / "a.proof"
    with pytest.raises(blueproof.UnreadableFile, match="no such file"):
        check(path)
    path.write_text(SQUARE + "claim: A'' = A")
    assert (check(path).ok, check(str(path)).ok) == (True, False)
