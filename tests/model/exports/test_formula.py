import math
from dataclasses import replace

import pytest

from linsep import LinsepError, load
from linsep.data.read import read_table
from linsep.learn.decision import Decision
from linsep.model.exports import export_model
from tests.models import mixed_model, model_with


def worked_out(formula, row):
    """The scores, by reading the formula's text as arithmetic."""
    sums = [line.split(" = ")[1] for line in formula.splitlines() if line.startswith("score")]
    return [eval(text.replace("×", "*").replace("²", "**2"), {"ln": math.log}, row) for text in sums]


@pytest.mark.parametrize("options", [[], ["--log"], ["--degree", "2"]])
def test_the_formula_gives_every_training_prediction(cli, options):
    cli("fit", "iris", "--model", "logistic", "--test-size", 0, "--out", "m.json", *options)
    formula, model, table = cli("export", "m.json").out, load("m.json"), read_table("iris")
    rows = [{name: table.numbers(name)[row] for name in table.names[:4]} for row in range(150)]
    scores = [worked_out(formula, row) for row in rows]
    assert [model.classes[each.index(max(each))] for each in scores] == model.predict(table).tolist()
    assert model.digits <= 5


def test_the_formula_says_everything_that_is_needed():
    rows = [{"a-b": 1, "site": "x", "ok": True, "label": 0}, {"a-b": 4, "site": "y", "ok": False, "label": 1}]
    model = model_with(
        rows, [[-1.26, 0, 2, 5e-9]], [0], ["no", "yes"], Decision(zero_is_positive=True), log=True
    )
    assert export_model(replace(model, digits=2), "formula").splitlines() == [
        "score = -1.3 × ln([a-b]) + 2 × [site=y] + 5e-09 × ok",
        "The class is yes if score ≥ 0, and otherwise no.",
        "",
        "a-b: 2.5 if missing; under ln, at least 0.5.",
        "site: the term for the row's value is 1, the others 0; any other value has no term.",
        "ok: 1 for true, 0 for false; 0.5 if missing.",
    ]


@pytest.mark.parametrize(
    ("to", "classes", "message"),
    [("excel", ("a", "b" * 256), "past the limit of 255"), ("sql", ("a", "b\0"), "null character")],
)
def test_a_name_that_a_format_cannot_hold_is_refused(to, classes, message):
    with pytest.raises(LinsepError, match=message):
        export_model(replace(mixed_model(2), classes=classes), to)


def test_a_name_cannot_start_another_cell_when_pasted():
    formula = export_model(replace(mixed_model(2), classes=("a\t=1+1", "b\n=2+2")), "excel")
    assert "\t" not in formula and len(formula.splitlines()) == 1
