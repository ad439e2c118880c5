import numpy as np
import pytest

from linsep.base.threads import limit_threads
from linsep.data.dataset import load_dataset
from linsep.studies import search_plan
from linsep.studies.search_plan import plan_search
from linsep.studies.select import compare, select_recipe
from linsep.studies.training import train_model
from linsep.studies.trials import Contest, Split, Trial, run_trial


def table(X, y):
    return load_dataset({f"x{place}": column for place, column in enumerate(X.T)} | {"y": y}, target="y")


def test_a_class_set_by_a_ratio_gets_logarithms():
    X = np.exp(2 * np.random.default_rng(0).normal(size=(120, 3)))
    assert select_recipe(table(X, (X[:, 0] * X[:, 1] > X[:, 2]).astype(int))).recipe.log


def test_logarithms_are_tried_only_where_they_change_a_column():
    X = np.random.default_rng(0).normal(size=(40, 2))
    y = np.arange(40) % 2
    assert {recipe.log for recipe in plan_search(table(X, y), 0).recipes} == {False}
    assert {recipe.log for recipe in plan_search(table(X + 9, y), 0).recipes} == {False, True}
    assert {recipe.log for recipe in plan_search(table(X + 9, y), 0, log=True).recipes} == {True}


def test_rows_outside_the_given_ones_have_no_say():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(80, 2)), np.arange(80) % 2
    X[:, 0] += y
    other = np.vstack([X[:60], 1e6 * X[60:]])
    first, second = (select_recipe(table(values, y), np.arange(60)) for values in (X, other))
    assert repr(first) == repr(second)


def test_the_number_of_threads_changes_nothing():
    iris = load_dataset("iris")
    with limit_threads(1):
        alone = select_recipe(iris)
    assert repr(select_recipe(iris)) == repr(alone)


@pytest.mark.parametrize(("name", "degree"), [("xor", 2), ("and", 1), ("nand", 1), ("three_intervals", 1)])
def test_a_tiny_table_gets_a_rule_that_fits_it(case_file, name, degree):
    dataset = load_dataset(case_file(name), target="label")
    model = train_model(dataset, select_recipe(dataset, degree=degree).recipe).model
    assert model.class_indices(dataset.table).tolist() == dataset.y.tolist()


def test_a_trial_predicts_as_the_model_trained_on_its_rows_does():
    iris = load_dataset("iris")
    recipes = plan_search(iris, 0).recipes
    split = Split(np.arange(0, 150, 2), np.arange(1, 150, 2))
    trial = run_trial(Contest(iris, recipes), split)
    for recipe, predicted in zip(recipes, trial.predicted, strict=True):
        model = train_model(iris, recipe, split.train).model
        assert (predicted != model.class_indices(iris.table.take(split.test))).sum() <= 1, recipe


@pytest.mark.parametrize(("lead", "winner"), [(2, 0), (20, 1)])
def test_only_a_clear_lead_in_accuracy_beats_better_probabilities(lead, winner):
    iris = load_dataset("iris")
    plan = plan_search(iris, 0)
    predicted = np.tile(iris.y, (2, 1))
    predicted[0, :lead] = 2
    brier = np.tile(np.float32([[0.1], [0.2]]), 150)
    trial = Trial(np.arange(150), predicted, brier, np.zeros((2, 150)))
    assert compare(iris, plan, [trial]).recipe == plan.recipes[winner]


def test_the_search_spends_less_as_the_table_grows(monkeypatch):
    monkeypatch.setattr(search_plan, "_TIERS", (*search_plan._TIERS[:2], (4e5, 3, 1)))
    random = np.random.default_rng(0)
    plans = [
        plan_search(table(random.normal(size=(rows, 10)), np.arange(rows) % 2), 0)
        for rows in (100, 5000, 18_000, 60_000)
    ]
    assert [len(plan.splits()) for plan in plans] == [30, 10, 3, 3]
    assert [round(len(plan.rows), -2) for plan in plans] == [100, 5000, 18_000, 20_000]


def test_the_penalties_suit_the_columns_of_the_whole_table_and_not_of_a_probe():
    rows = np.arange(24_000)
    shops = {
        "shop": [f"s{row % 600}" for row in rows],
        "y": np.random.default_rng(0).integers(3, size=len(rows)),
    }
    recipes = plan_search(load_dataset(shops, target="y", features=["shop"]), 0).recipes
    assert max(getattr(recipe.settings, "C", 0) for recipe in recipes) == 1
