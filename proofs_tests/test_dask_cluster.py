"""Work sent to a Dask cluster comes back as it would from this process."""

import pytest

from blueproof import check, grade

distributed = pytest.importorskip("distributed")

CLAIMS = """
let A, B : n x n
let X : n x k, full column rank
define P = X(X'X)^-1 X'
section True
claim projection: P P = X(X'X)^-1 X'X(X'X)^-1 X' = P
claim trace: tr(P) = k
section False
claim swap: (AB)' = A'B'
section Meaningless
claim shapes: XA = X
"""
PROBLEM = "let A, B : n x n\nclaim square: (A + B)^2 = A^2 + AB + BA + B^2"
SUBMISSIONS = [
    "claim square: (A + B)^2 = A(A + B) + B(A + B) = A^2 + AB + BA + B^2",
    "claim square: (A + B)^2 = A^2 + 2AB + B^2 = A^2 + AB + BA + B^2",
]


@pytest.fixture(scope="module")
def executor(tmp_path_factory):
    # No dashboard, and the servers that Dask starts even so take a free port on loopback.
    nowhere = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs=nowhere,
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client.get_executor()


def test_check_gives_the_same_results(executor):
    report = check(CLAIMS, executor=executor)
    assert [claim.verdict for claim in report.claims] == ["proved", "proved", "refuted", "invalid"]
    assert report == check(CLAIMS)


def test_grade_gives_the_same_results(executor):
    grades = grade(PROBLEM, *SUBMISSIONS, executor=executor).grades
    assert [each.result for each in grades] == ["correct", "wrong"]
    assert grades == grade(PROBLEM, *SUBMISSIONS).grades
