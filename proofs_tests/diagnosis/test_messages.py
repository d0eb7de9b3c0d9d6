"""Each kind of failure report, as its reader sees it.

After a deliberate change, write the snapshot again and read it:

    blueproof check - < wrong_claims.txt > messages.txt
"""

import re
from pathlib import Path

import pytest

from blueproof.cli import main
from blueproof.diagnosis.misspelling import guesses

HERE = Path(__file__).parent


def reports(output):
    """Another true counterexample is not worth a failed test."""
    return re.sub(r"(?<=fails for )[^\n]*|(?<=counterexample:\n)(    .*\n)+", "drawn\n", output).split("\n\n")


def test_the_reports(monkeypatch, capsys):
    with (HERE / "wrong_claims.txt").open(encoding="utf-8") as claims:
        monkeypatch.setattr("sys.stdin", claims)
        assert main(["check", "-"]) == 1
    assert reports(capsys.readouterr().out) == reports((HERE / "messages.txt").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("word", "known", "meant"),
    [
        ("betahat", ["beta", "beta_hat"], ["beta_hat"]),
        ("omega", ["Omega", "X"], ["Omega"]),
        ("psd", ["positive definite", "positive semidefinite"], ["positive semidefinite"]),
        ("Z", ["X", "y"], []),
    ],
)
def test_did_you_mean(word, known, meant):
    assert guesses(word, known) == meant
