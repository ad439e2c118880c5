from dataclasses import replace

import numpy as np
import pytest

from linsep.data.write import write_csv
from linsep.studies import search_plan
from linsep.studies.copies import distinct_rows
from linsep.studies.giveaway import find_giveaways
from linsep.studies.metrics import wilson_interval
from linsep.studies.nested import choose_and_estimate
from linsep.studies.search_plan import plan_search
from tests.studies.test_select import table


def noise_three_times():
    """A rule can learn these 60 rows by heart, and nothing else."""
    X = np.random.default_rng(0).normal(size=(60, 40))
    return np.tile(X, (3, 1)), np.arange(180) % 2


@pytest.mark.parametrize("method", ["nested", "separate"])
def test_copies_flatter_neither_the_accuracy_nor_its_interval(monkeypatch, method):
    if method == "separate":
        monkeypatch.setattr(search_plan, "_TIERS", ((1, 3, 1),))
        monkeypatch.setattr(search_plan, "_MIN_SAMPLE_ROWS", 30)
    dataset = table(*noise_three_times())
    plan = plan_search(dataset, 0)
    estimate = choose_and_estimate(dataset, replace(plan, recipes=plan.recipes[-2:-1]), 0)[1]
    scores = estimate.scores
    assert estimate.method == method
    assert scores.accuracy < 0.7
    assert estimate.interval == pytest.approx(wilson_interval(scores.correct / 3, scores.rows / 3))


def test_copies_make_no_column_a_give_away():
    assert find_giveaways(table(*noise_three_times())) == ()


def test_rows_that_repeat_by_chance_are_not_copies():
    answers = np.random.default_rng(0).integers(2, size=(300, 5))
    assert len(distinct_rows(table(answers, answers[:, 0]))[0]) == 300


def test_a_very_common_row_is_not_a_copy():
    X = np.vstack([np.zeros((60, 6)), np.random.default_rng(0).normal(size=(40, 6))])
    assert len(distinct_rows(table(X, np.arange(100) // 80))[0]) == 100


def test_fit_tests_on_no_copy_of_a_training_row(cli):
    X, y = noise_three_times()
    write_csv({f"x{place}": column for place, column in enumerate(X.T)} | {"label": y}, "noise.csv")
    result = cli("fit", "noise.csv", "--model", "logistic", "--json").json
    assert (result["train_accuracy"], result["test_rows"]) == (1, 36)
    assert result["test_accuracy"] < 0.7
