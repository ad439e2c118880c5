from dataclasses import replace

import numpy as np
import pytest

from linsep.data.dataset import load_dataset
from linsep.learn.discriminant.settings import DiscriminantSettings
from linsep.learn.logistic.settings import LogisticSettings
from linsep.learn.perceptron.settings import PerceptronSettings
from linsep.model.exports import export_model
from linsep.present.page.render import render_page
from linsep.studies import report as report_module
from linsep.studies.report import report_study
from linsep.studies.training import Recipe
from tests.browser import browser  # noqa: F401

DISCRIMINANT = Recipe(DiscriminantSettings())


@pytest.fixture(scope="module")
def iris():
    return report_study(load_dataset("iris"))


@pytest.fixture
def show(browser, tmp_path):  # noqa: F811
    """Open a report's page. At the test's end, nothing may have been fetched or logged."""
    visits = []

    def open_page(report, **options):
        (tmp_path / "report.html").write_text(render_page(report, "linsep report"), encoding="utf-8")
        visits.append(browser(tmp_path / "report.html", **options))
        return visits[-1].page

    yield open_page
    for visit in visits:
        assert (visit.messages, visit.fetched) == ([], [])
        visit.page.close()


def mixed_rows(count, seed, classes):
    random = np.random.default_rng(seed)
    y = np.arange(count) % classes
    columns = {
        "size": np.exp(y + random.normal(size=count)).round(3),
        "shift": (y + random.normal(size=count)).round(3),
        "site": np.array(["north", "south", "east"])[(y + (random.random(count) < 0.4)) % 3],
        "paid": np.where(random.random(count) < 0.3 + 0.2 * y, "yes", "no"),
        "day": np.datetime64("2024-01-01") + 20 * y + random.integers(60, size=count),
    }
    cells = {
        name: np.where(random.random(count) < 0.12, "", own.astype(str)) for name, own in columns.items()
    }
    return {name: own.tolist() for name, own in cells.items()} | {"label": [f"kind {code}" for code in y]}


@pytest.mark.parametrize(
    ("recipe", "classes"),
    [
        (Recipe(LogisticSettings(standardize=True), log=True, degree=2), 2),
        (Recipe(LogisticSettings(standardize=True, multiclass="ovr")), 3),
        (Recipe(DiscriminantSettings(), log=True), 3),
        (Recipe(PerceptronSettings()), 3),
    ],
    ids=["logs and products", "one against the rest", "softmax", "perceptron"],
)
def test_the_calculator_agrees_with_predict(show, recipe, classes):
    report = report_study(load_dataset(mixed_rows(150, 0, classes), target="label"), recipe)
    rows = mixed_rows(25, 1, classes)
    rows["size"][:2], rows["site"][2] = ["0", "-3"], "a new site"
    answers = show(report).evaluate(
        """(rows) => rows.label.map((_, row) => {
          for (const label of document.querySelectorAll("#fields label")) {
            const [cell, field] = [rows[label.firstChild.data][row], label.lastChild];
            const option = (text) => [...field.options].find((one) => one.text === text);
            field.value = field.options ? (option(cell || "(missing)") ?? option("(other)")).value : cell;
            field.dispatchEvent(new Event("input", { bubbles: true }));
          }
          return ["#prediction", "#ranking td:last-child"].map((at) => document.querySelector(at).innerText);
        })""",
        rows,
    )
    names, figures = zip(*answers, strict=True)
    assert list(names) == report.model.predict(rows).tolist()
    shown = [float(figure.strip("<> %score")) for figure in figures]
    if recipe.settings.kind == "perceptron":
        assert shown == pytest.approx(report.model.scores(rows).max(axis=1), rel=1e-3)
    else:
        assert shown == pytest.approx(100 * report.model.predict_proba(rows).max(axis=1), abs=0.101)


def test_the_calculator_starts_from_real_rows_and_names_an_unreadable_field(show, iris):
    page = show(iris)
    page.click("#examples button:has-text('virginica')")
    assert page.inner_text("#prediction") == "virginica"
    page.get_by_label("petal_width", exact=True).press_sequentially("e")
    assert page.inner_text("#prediction") == "Check petal_width"


def test_each_cell_opens_its_plot(show, iris):
    page = show(iris)
    assert page.inner_text("#pair h3") == "versicolor and virginica"
    for title, verdict in [
        ("setosa and versicolor", "Separable"),
        ("versicolor and virginica", "Not separable"),
    ]:
        page.click(f"button[title^='{title}']")
        assert page.inner_text("#pair").startswith(f"{title}\n\n{verdict}")
        assert page.locator("#pair figure:first-child path[fill-opacity]").count() == 100


def test_mistakes_are_listed_by_their_line_in_the_file(show, iris):
    # Fisher's discriminant is known to miss flowers 71, 84 and 134, and the header is line 1.
    assert show(iris).locator(".rows tbody td:first-child").all_inner_texts() == ["72", "85", "135"]


def test_a_copy_button_copies_the_export(show, iris):
    page = show(iris, permissions=["clipboard-read", "clipboard-write"])
    page.click("[data-copy=rule-sql]")
    page.wait_for_selector("text=Copied")
    assert page.evaluate("navigator.clipboard.readText()") == export_model(iris.model, "sql").rstrip("\n")


def test_degree_two_draws_the_curve(show):
    X = np.random.default_rng(0).uniform(-1, 1, size=(200, 2))
    rings = load_dataset({"u": X[:, 0], "v": X[:, 1], "ring": np.hypot(*X.T) > 0.7}, target="ring")
    report = report_study(rings, Recipe(LogisticSettings(C=1e4, standardize=True), degree=2), degree=2)
    (curve,) = report.pairs[0].plane.outlines.boundary
    assert np.hypot(*curve.T) == pytest.approx(0.7, abs=0.04)
    assert show(report).get_attribute("#pair figure path[stroke-width='1.6']", "d").count("L") > 30


def test_hostile_names_stay_text_and_fit_a_phone(show):
    names = [
        "<script>alert(1)</script>",
        'it\'s "=1+1"',
        "$x$ [red] {{7*7}}",
        "<!--<img src=x onerror=alert(1)>",
    ]
    random = np.random.default_rng(0)
    y = np.arange(60) % 4
    columns = {name: y + random.normal(size=60) for name in names[:2]}
    columns |= {
        names[2]: np.array(names)[(y + random.integers(2, size=60)) % 4],
        names[3]: np.array(names)[y],
    }
    report = report_study(load_dataset(columns, target=names[3]), DISCRIMINANT)
    page = show(replace(report, notes=(*names, "W" * 5000)), viewport={"width": 360, "height": 700})
    for cell in page.locator("[data-pair]").all():
        cell.dispatch_event("click")
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
    for part in ("#data", "#ranking"):
        assert all(name in page.inner_text(part) for name in names)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_page_stays_small_for_many_classes_columns_and_long_names(monkeypatch):
    monkeypatch.setattr(report_module, "PROOF_BUDGET_SECONDS", 0.1)
    random = np.random.default_rng(0)
    y = np.arange(2800) % 40
    columns = {f"{place}{'<漢&' * 200}": random.normal(size=2800) for place in range(4)}
    dataset = load_dataset(columns | {"y": [f"{code}{'<漢&' * 200}" for code in y]}, target="y")
    page = render_page(report_study(dataset, DISCRIMINANT), "linsep report")
    assert "the 30 that are confused most often" in page
    assert len(page.encode()) < 3_000_000


def test_a_rule_too_large_for_the_page_points_to_the_commands(show, monkeypatch):
    monkeypatch.setattr(report_module, "PROOF_BUDGET_SECONDS", 0.1)
    X = np.random.default_rng(0).normal(size=(6000, 14))
    columns = {f"x{place}": column for place, column in enumerate(X)}
    page = show(report_study(load_dataset(columns | {"y": ["a", "b"] * 7}, target="y"), DISCRIMINANT))
    assert "6,000 weights, too many for a calculator" in page.inner_text("#rule")
    assert "linsep export model.json --to sql" in page.text_content("#rule")
