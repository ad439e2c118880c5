import numpy as np
import pytest

from linsep.data.dataset import load_dataset
from linsep.learn.discriminant.settings import DiscriminantSettings
from linsep.studies import report as report_module
from linsep.studies.report import report_study
from linsep.studies.training import Recipe

DISCRIMINANT = Recipe(DiscriminantSettings())


@pytest.mark.parametrize(("gap", "most_to_prove", "verdict"), [(10, 200, True), (10, 4, None), (0, 4, False)])
def test_the_classes_shown_can_prove_a_no_but_not_a_yes(monkeypatch, gap, most_to_prove, verdict):
    monkeypatch.setattr(report_module, "MAX_CLASSES_SHOWN", 3)
    monkeypatch.setattr(report_module, "MAX_CLASSES", most_to_prove)
    y = np.arange(50) % 5
    x = np.array([0, 10, 20, 30, 30 + gap])[y] + np.random.default_rng(0).random(50)
    report = report_study(load_dataset({"x": x, "y": y}, target="y"), DISCRIMINANT)
    assert report.separable is verdict
    assert len(report.pairs) == len(report.separability.pairs) == 3


def test_influence_and_its_ranking_do_not_depend_on_units():
    X = np.random.default_rng(0).normal(size=(200, 3))
    y = (X @ [0, 1, 3] > 0).astype(int)
    plain, scaled = (
        report_study(
            load_dataset(dict(zip("abc", (X * units).T, strict=True)) | {"y": y}, target="y"), DISCRIMINANT
        )
        for units in ([1, 1, 1], [1e-6, 1, 1e6])
    )
    assert scaled.columns.tolist() == [2, 1, 0]
    assert scaled.influence == pytest.approx(plain.influence)
