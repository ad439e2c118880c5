import csv
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex

from linsep.data.dataset import load_dataset
from linsep.present import pair_plots
from linsep.present.figures import save_figure
from linsep.present.palette import INK, class_colour
from linsep.present.sheet import number_ticks
from linsep.studies.pairs import pairs_study


@pytest.fixture(params=["bundled", "real"])
def iris(request, real_file):
    return "iris" if request.param == "bundled" else real_file("iris/Iris.csv")


def test_fifty_repeats_on_iris(cli, iris):
    result = cli("pairs", iris, "--repeats", 50, "--json").json
    cells = result["cells"]
    assert result["mean_train_accuracy"] >= 0.97
    assert result["mean_test_accuracy"] >= 0.95
    assert result["mean_test_accuracy"] == pytest.approx(np.mean([cell["test_accuracy"] for cell in cells]))
    assert [cell["train_accuracy"] for cell in cells[:12]] == [1] * 12
    assert [cell["separable"] for cell in cells] == [True] * 12 + [False] * 6
    assert [100 - cell["best_line_errors"] for cell in cells[12:]] == [75, 96, 95, 94, 95, 97]
    assert cells[12]["test_std"] > 0.05
    assert [entry["feature"][:5].lower() for entry in result["feature_ranking"][:2]] == ["petal"] * 2


def test_the_course_protocol_is_near_the_published_table(cli, real_file):
    protocol = "--textbook --standardize --rule sign --max-iter 15 --no-stratify --seed 42 --json"
    cells = cli("pairs", real_file("iris/Iris.csv"), *protocol.split()).json["cells"]
    published = csv.DictReader(real_file("iris/published_pairs.csv").read_text().splitlines())
    for cell, row in zip(cells, published, strict=True):
        assert cell["classes"] + cell["features"] == list(row.values())[:4]
        for score in ("train_accuracy", "test_accuracy"):
            assert cell[score] == pytest.approx(float(row[score]), abs=0.05 + 1e-9)


def test_fish_on_its_most_relevant_features(cli, real_file):
    result = cli("pairs", real_file("fish/Fish.csv"), "--target", "Species", "--top", 3, "--json").json
    assert len(result["cells"]) == 21 * 3
    assert result["feature_ranking"][0]["feature"] == "Height"
    assert [entry["studied"] for entry in result["feature_ranking"]] == [True] * 3 + [False] * 3


def test_a_cell_is_the_model_that_fit_gives(cli):
    data = ("iris", "--classes", "versicolor,virginica", "--features", "sepal_width,petal_width", "--seed", 4)
    (cell,) = cli("pairs", *data, "--json").json["cells"]
    fitted = cli("fit", *data, "--model", "perceptron", "--json").json
    assert cell["coef"] == pytest.approx(fitted["coef"][0])
    assert cell["test_accuracy"] == fitted["test_accuracy"]


def test_text_without_out_says_that_nothing_was_drawn(cli, case_file):
    result = cli("pairs", case_file("xor"))
    assert result.out.splitlines()[2].split()[5:7] == ["0.75", "-"]
    assert result.out.splitlines()[2].split()[-4:] == ["no", "3", "of", "4"]
    assert "--out DIR" in result.err
    assert not list(Path().iterdir())


def test_out_writes_the_table_and_pictures_with_names_as_text(cli):
    rows = [f"{row % 10 + 20 * (row % 2)},{row % 7},{('=1+1', '$x_$')[row % 2]}" for row in range(40)]
    Path("t.csv").write_text("\n".join(["<script>,$a_$,label", *rows]))
    assert cli("pairs", "t.csv", "--out", "d", "--format", "svg").code == 0
    (row,) = csv.DictReader(Path("d/pairs.csv").read_text().splitlines())
    assert (row["class_b"], row["train_accuracy"], row["separable"]) == ("'=1+1", "1.0", "true")
    for name, expected in (("boundaries", "<script>"), ("curves", "epoch"), ("accuracy", "1.00*")):
        assert {"$x_$ / =1+1", expected} <= {node.text for node in ElementTree.parse(f"d/{name}.svg").iter()}


def test_panels_ring_every_error_and_keep_each_classs_colour(tmp_path):
    study = pairs_study(load_dataset("iris"))
    figure = dict(pair_plots.pair_figures(study, {}))["boundaries"]
    marks = [one for one in figure.axes[0].collections if isinstance(one, PathCollection)]

    def count(colour):
        return sum(
            len(one.get_offsets())
            for one in marks
            if colour in map(to_hex, [*one.get_facecolor(), *one.get_edgecolor()])
        )

    assert count(INK) == round((80 * (1 - study.train) + 20 * (1 - study.test)).sum())
    assert [count(class_colour(code)) for code in range(3)] == [12 * 50] * 3
    save_figure(figure, tmp_path / "page.png")


def test_panels_overflow_onto_pages_and_stop_at_the_limit(monkeypatch):
    monkeypatch.setattr(pair_plots, "MAX_PANELS", 56)
    X = np.random.default_rng(0).normal(size=(4, 80))
    study = pairs_study(load_dataset(dict(zip("abcd", X, strict=True)) | {"label": np.arange(80) % 8}))
    names = [name for name, _ in pair_plots.pair_figures(study, {})]
    assert names == ["accuracy", "boundaries", "curves", "boundaries-2", "curves-2"]


@pytest.mark.parametrize(("low", "high"), [(-0.3, 0.31), (1.7e9, 1.7e9 + 500), (1e-9, 3e-9), (4, 1650)])
def test_tick_labels_say_their_values(low, high):
    ticks = number_ticks(low, high)
    assert len(ticks) >= 2
    for value, label in ticks:
        assert float(label.replace("−", "-")) == pytest.approx(value, rel=0, abs=(high - low) / 1e6)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--features", "petal_width"), "needs two features"),
        (("--repeats", 0), "--repeats"),
        (("--repeats", 10**8), "past the limit of 1,000,000"),
        (("--top", 1), "--top"),
        (("--out", __file__), "takes a folder"),
    ],
)
def test_mistakes_get_a_sentence(cli, flags, message):
    result = cli("pairs", "iris", *flags)
    assert result.code == 2
    assert message in result.err
