"""The first and last rows of a table: which are data, and which only look like it."""

import pytest

from linsep.data.dataset import load_dataset

KINDS = ("Pike", "Perch")
ROWS = "".join(f"{KINDS[row % 2]},{row % 5},{row % 4 + 0.5}\n" for row in range(40))


@pytest.fixture
def load(tmp_path):
    def load(text, target="kind"):
        (tmp_path / "table.csv").write_text(text)
        return load_dataset(tmp_path / "table.csv", target=target)

    return load


@pytest.mark.parametrize(
    "footer",
    [
        "Mean,2,2\nSD,1.43,1.13\n",
        "\nMin,0,0.5\nMax,4,3.5\nMedian,2,2\nCount,40,40\n",
        "Summe,80,80\nAverage,2,2\n",
        ",80,80\nAverage,2,2\n",
        "Pike Total,40,30\nPerch Total,40,50\nGrand Total,80,80\n",
    ],
)
def test_several_summary_rows_are_left_out(load, footer):
    dataset = load("kind,a,b\n" + ROWS + footer)
    assert (dataset.n_rows, dataset.classes) == (40, ("Perch", "Pike"))


@pytest.mark.parametrize("name", ["Total", "Max"])
def test_a_last_row_with_a_summary_word_for_its_name_is_data(load, name):
    rows = "".join(f"firm {place},{row}\n" for place, row in enumerate(ROWS.splitlines()))
    assert load(f"name,kind,a,b\n{rows}{name},Pike,3,1.5\n").n_rows == 41


def test_rows_that_double_are_not_totals(load):
    rows = "".join(f"{KINDS[row % 2]},{2**row},{3 * 2**row}\n" for row in range(20))
    assert load("kind,a,b\n" + rows).n_rows == 20


@pytest.mark.parametrize("names", ["2010,2015", "400.5,410.2"])
def test_years_and_wavelengths_are_a_header(load, names):
    assert list(load(f"kind,{names}\n" + ROWS).readings) == names.split(",")


def test_a_first_row_of_a_class_of_its_own_is_data(load):
    assert load("Smelt,1,9.5\n" + ROWS, target=1).n_rows == 41


@pytest.mark.parametrize(
    "text",
    ["name,petal_length\nAl,1\nBo,5\nMary Ann Smith,\n", "petal_length,species\n1,setosa\n,\n5,virginica\n"],
    ids=["a long name and no cells", "an empty row among labelled ones"],
)
def test_predict_loses_no_row(cli, tmp_path, text):
    cli("fit", "iris", "--features", "petal_length", "--model", "discriminant", "--out", "model.json")
    (tmp_path / "new.csv").write_text(text)
    assert len(cli("predict", "model.json", tmp_path / "new.csv", "--json").json["prediction"]) == 3
