"""The extension and the rich output, in a real Jupyter kernel."""

import pytest

CELLS = {
    "load": "%load_ext blueproof",
    "slip": "%%proof\nlet A, B : n x n\nclaim swap: AB = BA  # <b>mine</b>",
    "continue": "%%proof continue explain\nclaim: A^-1 (A + AB) = I + B",
    "alone": "%%proof\nclaim: A = A",
    "misspelt": "%%proof explane\nclaim: 1 = 1",
    "report": "import blueproof, derivations\nblueproof.check(only='amemiya.1.4.16')",
    "explain": "blueproof.explain('1.4.16')",
    "theorem": "derivations.theorem('1.4.22')",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    folder = tmp_path_factory.mktemp("notebook")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(each) for each in CELLS.values()])
    with pytest.MonkeyPatch.context() as patch:
        # A user's own profile, or their own kernel of this name, would be tested instead of ours.
        for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
            patch.setenv(name, str(folder))
        nbclient.NotebookClient(notebook, kernel_name="python3", allow_errors=True).execute()
    return {name: cell.outputs for name, cell in zip(CELLS, notebook.cells, strict=True)}


def html(outputs, name):
    [result] = [each for each in outputs[name] if each.output_type == "execute_result"]
    return result.data["text/html"]


def test_a_cell_is_checked_and_typeset(outputs):
    assert outputs["load"] == []
    shown = html(outputs, "slip")
    assert "FAILED: 1 refuted" in shown and "<mtable" in shown and "line 3" in shown
    assert "&lt;b&gt;mine" in shown and "<script" not in shown


def test_a_cell_continues_only_when_asked(outputs):
    assert "multiply out" in html(outputs, "continue") and "ok: 1 proved" in html(outputs, "continue")
    assert "is not declared" in html(outputs, "alone")


def test_a_misspelt_word_is_refused(outputs):
    assert "not `explane`" in outputs["misspelt"][0].text


def test_reports_explanations_and_theorems_render(outputs):
    assert "The variance gap is a square" in html(outputs, "report")
    assert "Why each assumption?" in html(outputs, "explain")
    assert "<mi>γ</mi>" in html(outputs, "theorem")
