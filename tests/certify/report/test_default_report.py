"""The whole default report, and its page in a browser."""

import shutil
import statistics
import subprocess
import sys

import pytest

from certify.exhibits import Figure, Plot, Series, Table
from certify.finding import Finding, Results, load_results
from certify.report.page import write_results
from theory import catalog


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    command = [sys.executable, "-m", "certify", "report", "-o", str(folder)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return folder


@pytest.fixture(scope="module")
def findings(folder):
    return {finding.id: finding for finding in load_results(folder / "results.json").findings}


def test_every_statement_holds(findings):
    assert list(findings) == list(catalog())
    assert {
        id for id, f in findings.items() if f.verdict != "holds" and "--thorough" not in f.detail
    } == set()


def test_the_searches_come_close(findings):
    ratios = {
        id: f.worst_ratio
        for id, f in findings.items()
        if f.evidence != "empirical" and f.worst_ratio is not None
    }
    assert ratios["rnsp.sharp"] >= 0.99
    assert statistics.median(ratios.values()) >= 0.5
    assert [id for id, ratio in ratios.items() if ratio < 0.1 and not catalog()[id].tightness] == []


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


def opened(browser, path, width=1280):
    """The page, and everything that it complained of or asked the network for."""
    page, trouble = browser.new_page(viewport={"width": width, "height": 900}), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on(
        "request",
        lambda request: request.url.startswith(("data:", path.as_uri())) or trouble.append(request.url),
    )
    page.goto(path.as_uri())
    return page, trouble


@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_is_offline_typeset_and_fits(browser, folder, width):
    page, trouble = opened(browser, folder / "index.html", width)
    assert page.locator(".claim math").count() == sum(len(s.claims) for s in catalog().values())
    assert [text for text in page.locator("math").all_text_contents() if "\\" in text or not text] == []
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert trouble == []


def test_filters_choose_by_family_and_verdict(browser, folder, findings):
    page, _ = opened(browser, folder / "index.html")

    def shown():
        return page.locator("article:visible").evaluate_all("all => all.map(article => article.id)")

    page.select_option("[name=family]", "joint")
    assert shown() == [id for id in findings if id.startswith("joint.")]
    page.select_option("[name=verdict]", "skipped")
    assert shown() == []
    page.select_option("[name=family]", "")
    assert shown() == [id for id, finding in findings.items() if finding.verdict == "skipped"]


def test_markup_in_a_solvers_message_stays_text(browser, tmp_path):
    text = "</p><script>document.title = 'run'</script><img src=x onerror=alert(1)> $\\bad{$"
    exhibits = [
        Table(text, [text], [[text]]),
        Figure(text, [Plot(text, text, text, [Series(text, [1], [1])] * 2)]),
    ]
    finding = Finding(
        "lasso.crash", "violated", "certified", 1, None, text, text, text, notes=[text], exhibits=exhibits
    )
    page, trouble = opened(browser, write_results(Results(text, [finding], {"solver": text}), tmp_path))
    assert page.locator(".detail").text_content() == page.title() == text
    assert page.locator("script").count() == page.locator("img").count() == 1
    assert trouble == []
