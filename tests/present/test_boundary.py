from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from scipy.sparse import csr_array
from sklearn import linear_model
from sklearn.datasets import load_iris, make_circles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import LinearSVC

import linsep
from linsep import LinsepError, plot_boundary, plot_distances, plot_history
from linsep.present.figures import figure_svg, new_figure, save_figure
from linsep.present.palette import INK, class_colour, class_marker, region_colour

X, Y = load_iris(return_X_y=True)


@pytest.fixture
def ax():
    return new_figure().subplots()


def artists(ax, kind):
    return [collection for collection in ax.collections if type(collection) is kind]


def lines(ax):
    return [line for collection in artists(ax, LineCollection) for line in collection.get_segments()]


def marked(ax, edge=None, face=None):
    """The points drawn with an edge or a face of this colour."""
    found = [np.empty((0, 2))]
    for marks in artists(ax, PathCollection):
        edges, faces = (
            [to_hex(colour) for colour in of] for of in (marks.get_edgecolor(), marks.get_facecolor())
        )
        if edge in edges or face in faces:
            found.append(np.asarray(marks.get_offsets()))
    return sorted(np.vstack(found).tolist())


@pytest.mark.parametrize(
    "model",
    [
        linsep.Perceptron(),
        linsep.LogisticRegression(),
        linear_model.LogisticRegression(),
        linear_model.RidgeClassifier(),
        LinearSVC(),
        LinearDiscriminantAnalysis(),
        make_pipeline(StandardScaler(), linear_model.SGDClassifier(random_state=0)),
    ],
    ids=lambda model: type(model).__name__,
)
def test_regions_are_exact_polygons_and_errors_are_ringed(ax, model):
    plane = X[:, :2]
    assert plot_boundary(model.fit(plane, Y), plane, Y, ax=ax) is ax
    (regions,) = artists(ax, PolyCollection)
    tints = [region_colour(code) for code in range(3)]
    for path, colour in zip(regions.get_paths(), regions.get_facecolor(), strict=True):
        assert len(path) <= 8
        assert model.predict([path.vertices[:-1].mean(axis=0)]) == tints.index(to_hex(colour))
    top = np.sort(model.decision_function(np.vstack(lines(ax))), axis=1)
    assert top[:, -1] == pytest.approx(top[:, -2], abs=1e-9)
    assert marked(ax, edge=INK) == sorted(plane[model.predict(plane) != Y].tolist())
    assert not ax.images


def test_test_rows_are_hollow_and_counted_apart(ax):
    plane, test = X[:100, 2:], np.arange(0, 100, 10)
    plot_boundary(linsep.Perceptron().fit(plane, Y[:100]), plane, Y[:100], ax=ax, test_rows=test)
    assert marked(ax, face="#ffffff") == sorted(plane[test].tolist())
    assert len(marked(ax, face=class_colour(1))) == 45
    assert ax.get_title(loc="left") == "Right: 90/90 training, 10/10 test"


@pytest.mark.parametrize("layout", [None, "constrained"])
@pytest.mark.parametrize("columns", [2, 4])
def test_the_legend_is_off_the_data_and_inside_the_figure(layout, columns):
    figure = Figure(layout=layout)
    plot_boundary(linsep.Perceptron().fit(X[:, :columns], Y), X[:, :columns], Y, ax=figure.subplots())
    figure.draw_without_rendering()
    legend = figure.axes[-1].get_legend().get_window_extent()
    assert not any(legend.overlaps(ax.get_window_extent()) for ax in figure.axes)
    assert legend.x1 <= figure.bbox.x1


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_axes_have_the_frames_names_in_the_order_asked_and_its_range(ax, frame, case):
    rows, y = case("timestamps")
    table = frame({"when": rows[:, 0], "level": rows[:, 1] * 1e-8})
    model = linsep.LogisticRegression(standardize=True).fit(table, y)
    plot_boundary(model, table, y, ax=ax, features=["level", "when"])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("level", "when")
    assert np.ptp(ax.get_xlim()) == pytest.approx(1.14e-8 * np.ptp(rows[:, 1]), abs=0)
    assert lines(ax)[0][:, ::-1] @ model.coef_[0] + model.intercept_ == pytest.approx([0, 0], abs=1e-6)


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_with_more_features_there_is_no_line_but_each_rows_distance(ax, form):
    rows, y = X[50:], Y[50:]
    model = linear_model.LogisticRegression().fit(rows, y)
    plot_boundary(model, form(rows), y, ax=ax, features=[0, 1])
    assert not lines(ax)
    assert not artists(ax, PolyCollection)
    assert marked(ax, edge=INK) == sorted(rows[model.predict(rows) != y, :2].tolist())
    distances = model.decision_function(rows) / np.linalg.norm(model.coef_ * rows.std(axis=0))
    drawn = np.array(marked(ax.figure.axes[1], face=class_colour(1)))[:, 0]
    assert drawn == pytest.approx(np.sort(distances[y == 2]))


def test_with_many_classes_exactly_the_wrong_rows_have_a_negative_distance(ax):
    model = LinearDiscriminantAnalysis().fit(X, Y)
    plot_distances(model, X, Y, ax=ax)
    negative = [row for code in range(3) for row in marked(ax, face=class_colour(code)) if row[0] < 0]
    assert len(negative) == (model.predict(X) != Y).sum() == 3
    assert sorted(negative) == marked(ax, edge=INK)


def test_one_feature_gets_upright_boundaries(ax, case):
    rows, y = case("three_intervals")
    plot_boundary(linsep.Perceptron().fit(rows, y), rows, y, ax=ax)
    (first, also), (second, too) = sorted(line[:, 0].tolist() for line in lines(ax))
    assert -3 < first == pytest.approx(also) and first < -1
    assert 1 < second == pytest.approx(too) and second < 3


def test_a_curved_boundary_lies_where_the_score_is_zero(ax):
    rows, y = make_circles(100, noise=0.05, factor=0.4, random_state=0)
    model = make_pipeline(PolynomialFeatures(), linear_model.LogisticRegression()).fit(rows, y)
    plot_boundary(model, rows, y, ax=ax)
    (curve,) = lines(ax)
    assert len(curve) > 100
    assert model.decision_function(curve) == pytest.approx(0, abs=1e-3)


def test_theta_draws_its_dead_zone(ax, case):
    rows, y = case("and")
    model = linsep.Perceptron(theta=0.2, standardize=False, shuffle=False, keep="last", tol=None).fit(rows, y)
    plot_boundary(model, rows, y, ax=ax)
    assert [(line @ [2, 3] - 4).mean() for line in lines(ax)] == pytest.approx([0, -0.2, 0.2])


def test_zero_weights_say_that_there_is_no_boundary(ax):
    model = linear_model.Perceptron().fit(X[:100, :2], Y[:100])
    model.coef_[:], model.intercept_[:] = 0, 0
    plot_boundary(model, X[:100, :2], Y[:100], ax=ax)
    assert not lines(ax)
    assert ax.get_legend().get_texts()[-1].get_text() == "no boundary in view"


def test_many_rows_are_sampled_but_all_are_counted(ax):
    rows = np.random.default_rng(0).normal(size=(100_000, 2))
    y = rows[:, 0] > 0
    model = LinearDiscriminantAnalysis().fit(rows, y)
    plot_boundary(model, rows, y, ax=ax)
    right = (model.predict(rows) == y).sum()
    assert ax.get_title(loc="left") == f"Right: {right:,}/100,000 rows\na sample of 4,000 rows is drawn"


def test_a_loaded_model_reads_names_gaps_and_labels_from_a_table(ax, cli):
    cli(
        "fit",
        "iris",
        "--features",
        "petal_length,petal_width",
        "--model",
        "logistic",
        "--log",
        "--out",
        "m.json",
    )
    model = linsep.load("m.json")
    table = {
        "species": ["setosa", "setosa", "virginica"],
        "petal_width": [0.2, 1.3, None],
        "petal_length": [1.4, 4.2, 6.9],
    }
    plot_boundary(model, table, ax=ax)
    assert ax.get_xlabel() == "petal_length"
    assert marked(ax, edge=INK) == [[4.2, 1.3]]
    assert "1 with a missing value" in ax.get_title(loc="left")
    top = np.sort(
        model.scores(dict(zip(["petal_length", "petal_width"], np.vstack(lines(ax)).T, strict=True)))
    )
    assert top[:, -1] == pytest.approx(top[:, -2], abs=0.01)


def test_names_stay_text(ax, tmp_path):
    names = np.array(["$\\frac{$", "_<script>", "it's \x07"])
    model = linsep.Perceptron().fit(X, names[Y])
    plot_boundary(model, X, names[Y], ax=ax, feature_names=["$a_$", "=1+1", "c", "d"], features=[0, 1])
    ax.figure.savefig(tmp_path / "by_the_user.png", dpi=30)
    texts = {node.text for node in ElementTree.fromstring(figure_svg(ax.figure)).iter()}
    assert {"$\\frac{$", "_<script>", "it's \\x07", "$a_$", "=1+1"} <= texts


@pytest.mark.parametrize(("kind", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("PDF", b"%PDF")])
def test_a_figure_saves_to_the_same_bytes_each_time(tmp_path, kind, start):
    for name in "ab":
        figure = new_figure(2, 2)
        figure.subplots().plot([0, 1], [1, 0], "o")
        save_figure(figure, tmp_path / f"{name}.{kind}")
    assert (tmp_path / f"a.{kind}").read_bytes() == (tmp_path / f"b.{kind}").read_bytes()
    assert (tmp_path / f"a.{kind}").read_bytes().startswith(start)


def test_classes_differ_in_colour_and_then_in_marker():
    assert len({class_colour(code) for code in range(27)}) == 27
    assert len({(class_colour(code), class_marker(code)) for code in range(270)}) == 270


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": linsep.Perceptron()}, "give a fitted classifier"),
        ({"y": Y[:10]}, "150 rows but y has 10"),
        ({"features": ["x1", "x9"]}, "no feature 'x9'"),
        ({"features": [1, 1]}, "two different features"),
        ({"feature_names": ["a"]}, "4 features, but 1 names"),
        ({"test_rows": [150]}, "test_rows must be"),
    ],
)
def test_mistakes_are_named(ax, arguments, message):
    with pytest.raises(LinsepError, match=message):
        plot_boundary(**{"model": linsep.Perceptron().fit(X, Y), "X": X, "y": Y, "ax": ax} | arguments)


def test_history_shows_errors_with_the_best_so_far(ax):
    model = linsep.Perceptron(rule="batch", max_iter=30, tol=None).fit(X[50:], Y[50:])
    errors, best = (line.get_ydata().tolist() for line in plot_history(model, ax=ax).lines)
    assert errors == model.history_["mistakes"].tolist()
    assert best == [min(errors[: epoch + 1]) for epoch in range(30)] != errors


@pytest.mark.filterwarnings("ignore:The fit stopped short")
def test_history_has_a_curve_for_each_binary_classifier(ax):
    model = linsep.LogisticRegression(solver="adam", multiclass="ovr", max_iter=20).fit(X, Y)
    curves = plot_history(model, "accuracy", ax=ax).lines
    assert [curve.get_color() for curve in curves] == [class_colour(code) for code in range(3)]
    assert np.array_equal(np.transpose([curve.get_ydata() for curve in curves]), model.history_["accuracy"])
    with pytest.raises(LinsepError, match="has epochs to draw"):
        plot_history(linsep.LogisticRegression().fit(X, Y), ax=ax)


def test_ticks_far_from_zero_are_short():
    X, y = 1e12 + np.array([[0, 0], [0, 3], [3, 0], [3, 3]]), [0, 0, 0, 1]
    ax = plot_boundary(linsep.Perceptron().fit(X, y), X, y)
    ax.figure.draw_without_rendering()
    assert ax.xaxis.get_offset_text().get_text() == "+1e12"
    assert max(len(label.get_text()) for label in ax.get_xticklabels()) < 5
