"""Pages as files, and as Chromium shows them. The browser's tests skip where there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from blueproof.cli import main
from blueproof.outputs import UnwritableFile, write_whole
from blueproof.pages import SIGNATURE
from derivations import library
from derivations.syntax.mathml import mathml
from derivations.syntax.printing import latex

MARKUP = "<img src=x onerror=document.title='run'></script>{{ 7 * 7 }}"
HOMEWORK = f"""
let A, B : n x n
let X : n x k, full column rank
## {MARKUP}
## "{MARKUP}
claim right: (X'X)^-1 X'X = I   # {MARKUP}
claim slip:
    (AB)' + A
      = A + (AB)'
      = A + A'B'
claim unread: {MARKUP}
"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    (folder / "hw.proof").write_text(HOMEWORK)
    calls = {
        "check": (["check", str(folder / "hw.proof")], 1),
        "limit": (["explain", "amemiya.1.4.36"], 0),
        "handbook": (["explain", "--brief", "--only", "amemiya.1.4.1?", "--only", "amemiya.1.4.2[12]"], 0),
    }
    for name, (arguments, status) in calls.items():
        assert main([*arguments, "--html", str(folder / f"{name}.html")]) == status
    return folder


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not installed: put it on PATH, or name it in CHROMIUM")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def show(browser, pages):
    """Opens a page offline. It may ask for nothing but itself, and raise no error."""
    faults, opened = [], []

    def show(name, width=1000, **settings):
        tab = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **settings)
        address = (pages / f"{name}.html").as_uri()
        tab.on("request", lambda request: request.url == address or faults.append(request.url))
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda message: faults.append(message.text))
        tab.goto(address)
        opened.append(tab)
        return tab

    yield show
    for tab in opened:
        tab.close()
    assert not faults


def test_each_step_has_its_verdict_in_words(show):
    slip = show("check").locator("#slip")
    assert slip.locator(".step .verdict").all_inner_texts() == ["✓ proved", "✗ refuted"]
    assert slip.locator(".fault mtable").count() >= 2
    assert "B'" in slip.locator(".repairs code").first.inner_text()


def test_a_users_text_stays_text(show):
    tab = show("check")
    assert tab.locator("#right h3").inner_text() == MARKUP
    assert tab.locator("#right .comment").inner_text() == f"The author: {MARKUP}"
    assert "<img src=x" in tab.locator("#unread .excerpt").inner_text()
    assert tab.locator("img").count() == 0 and tab.title().endswith("hw.proof")


def test_a_reason_unfolds(show):
    reason = show("check").locator("#right details.why")
    assert not reason.locator("li").first.is_visible()
    reason.locator("summary").click()
    assert reason.locator("li").first.is_visible()


def test_mathematics_is_typeset(show):
    power = show("limit").locator(".statement msup").first
    base, exponent = (power.locator("> *").nth(at).bounding_box() for at in (0, 1))
    assert exponent["x"] > base["x"] and exponent["y"] < base["y"]


def test_the_limit_shows_its_slope(show):
    figure = show("limit").locator("figure")
    assert "slope −2.00" in figure.locator("svg").text_content()
    assert figure.locator("svg").bounding_box()["width"] > 300


@pytest.mark.parametrize("name", ["check", "limit", "handbook"])
def test_a_phone_needs_no_sideways_scrolling(show, name):
    tab = show(name, width=360)
    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


CONTRASTS = """() => {
  const pen = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
  const paper = getComputedStyle(document.body).backgroundColor;
  const light = (colour) => {
    for (pen.fillStyle of [paper, colour]) pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((x) => (x / 255) ** 2.2);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const inks = [...document.querySelectorAll(".verdict, .why, .quiet, math")];
  const ratios = inks.map((each) => light(getComputedStyle(each).color) / light(paper));
  return [light(paper), Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)))];
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_stands_out_in_either_scheme(show, scheme):
    paper, contrast = show("check", color_scheme=scheme).evaluate(CONTRASTS)
    assert (paper < 0.1) == (scheme == "dark")
    assert contrast >= 4.5


def test_print_is_dark_on_white_and_unfolded(show):
    tab = show("handbook", color_scheme="dark")
    tab.emulate_media(media="print")
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert tab.locator("details:not([open])").count() == 0
    assert not tab.locator("search").is_visible()
    paper, contrast = tab.evaluate(CONTRASTS)
    assert paper > 1 and contrast >= 4.5


def test_the_handbook_has_contents_and_search(show):
    tab = show("handbook")
    everything = tab.locator("article:visible").count()
    assert tab.locator("nav a").count() == everything >= 6
    tab.get_by_role("searchbox").fill("variance GAP")
    assert tab.locator("article:visible h3").all_text_contents() == ["The variance gap is a square"]
    assert tab.get_by_role("status").inner_text() == f"1 of {everything} match"
    assert tab.locator("section h2:visible").all_inner_texts() == ["Constrained least squares"]
    tab.locator("nav a:visible").click()
    assert tab.url.endswith("#amemiya.1.4.16")
    tab.get_by_role("searchbox").fill("")
    assert tab.locator("article:visible").count() == everything


def test_without_scripts_only_the_search_is_lost(show):
    tab = show("handbook", java_script_enabled=False)
    assert not tab.locator("search").is_visible()
    assert tab.locator("article:visible").count() == tab.locator("nav a").count()


def test_every_formula_of_the_library_can_be_typeset():
    steps = (step for script in library.scripts() for claim in script.claims for step in claim.steps)
    assert not [step.written for step in steps if "<code>" in mathml(latex(step.written))]


def test_a_page_replaces_only_an_earlier_page(tmp_path, capsys):
    (source := tmp_path / "a.proof").write_text("let A : n x n\nclaim: A = A")
    (notes := tmp_path / "notes.html").write_text("<!doctype html>mine")
    for target, complaint in [
        (source, "it is one of the inputs"),
        (notes, "blueproof did not write it"),
        (tmp_path, "not a regular file"),
        (tmp_path / "no" / "a.html", "its folder does not exist"),
    ]:
        assert main(["check", str(source), "--html", str(target)]) == 2
        assert complaint in capsys.readouterr().err
    assert notes.read_text() == "<!doctype html>mine" and source.read_text().startswith("let")
    for command in ("check", "explain"):
        assert main([command, str(source), "--html", str(tmp_path / "a.html")]) == 0
    assert (tmp_path / "a.html").read_text(encoding="utf-8").startswith(SIGNATURE)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.html", "a.proof", "notes.html"]


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    write_whole(path := tmp_path / "a.csv", "head\nold", "head\n")
    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(UnwritableFile, match="no space left"):
        write_whole(path, "head\nnew", "head\n")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["head\nold"]


def test_check_loads_nothing_for_pages(tmp_path):
    Path(source := tmp_path / "a.proof").write_text("let A : n x n\nclaim: A = A")
    program = "import sys; from blueproof.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program, "check", source], text=True).split()
    assert not {"jinja2", "matplotlib", "math_core", "blueproof.explaining"}.intersection(loaded)
