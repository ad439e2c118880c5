from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from linsep.data.dataset import load_dataset
from linsep.data.encoding import fit_encoding
from linsep.studies.nested import choose_and_estimate
from linsep.studies.search_plan import deal, plan_search
from linsep.studies.select import search, select_recipe
from linsep.studies.training import train_model
from tests.studies.test_select import table


def in_order(function, shared, tasks):
    return (function(shared, task) for task in tasks)


def plan_of(dataset, folds, seed=0):
    return replace(plan_search(dataset, seed), folds=folds, fold_of=deal(dataset.y, folds, seed)[None])


def overlapping(rows, seed=0):
    random = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    return table(np.exp(random.normal(size=(rows, 4)) + 0.6 * y[:, None]), y)


def test_it_equals_a_nested_cross_validation_written_out_in_full():
    dataset = overlapping(100)
    plan = plan_of(dataset, 4)
    (fold_of,), predicted, areas = plan.fold_of, np.empty(100), []
    for fold in range(4):
        train, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        inner_folds = np.unique(fold_of[train], return_inverse=True)[1]
        inner = replace(plan, rows=np.arange(len(train)), fold_of=inner_folds[None], folds=3)
        model = train_model(dataset, search(dataset.take(train), inner, in_order).recipe, train).model
        predicted[test] = model.class_indices(dataset.table.take(test))
        areas.append(roc_auc_score(dataset.y[test], model.scores(dataset.table.take(test))[:, 0]))
    estimate = choose_and_estimate(dataset, plan, 0, in_order)[1]
    assert estimate.predicted.tolist() == predicted.tolist()
    assert estimate.auc == pytest.approx(np.mean(areas), abs=0.005)


def test_shuffled_labels_stay_at_the_baseline_though_the_best_candidate_does_not():
    honest, flattered = [], []
    for seed in range(30):
        random = np.random.default_rng(seed)
        dataset = table(np.exp(random.normal(size=(40, 8))), random.permutation(40) % 2)
        selection, estimate = choose_and_estimate(dataset, plan_of(dataset, 4, seed), seed)
        honest.append(estimate.scores.accuracy)
        flattered.append(max(candidate.accuracy for candidate in selection.candidates))
    assert np.mean(honest) == pytest.approx(0.5, abs=0.035)
    assert np.mean(flattered) > np.mean(honest) + 0.05


def test_it_chooses_what_select_recipe_does():
    dataset = overlapping(30)
    assert repr(choose_and_estimate(dataset, plan_search(dataset, 3), 3)[0]) == repr(
        select_recipe(dataset, seed=3)
    )


def test_a_search_on_a_sample_is_scored_on_other_rows():
    dataset = overlapping(600)
    sample = np.arange(200)
    plan = replace(plan_search(dataset, 0), rows=sample, fold_of=deal(dataset.y[sample], 3, 0)[None], folds=3)
    selection, estimate = choose_and_estimate(dataset, plan, 0)
    assert selection.rows == 200
    assert estimate.rows.tolist() == list(range(200, 600))
    assert 0.62 < estimate.scores.accuracy < 0.8  # the best possible rule gets Φ(0.6) = 0.73


def test_the_only_row_of_a_class_counts_as_a_mistake():
    y = np.array([0] * 10 + [1] * 10 + [2])
    dataset = table((10.0 * y + np.arange(21) / 21)[:, None], y)
    scores = choose_and_estimate(dataset, plan_of(dataset, 5), 0)[1].scores
    assert (scores.correct, scores.rows) == (20, 21)


@pytest.mark.parametrize(("name", "degree", "correct"), [("xor", 2, 4), ("xor", 1, 3), ("and", 1, 4)])
def test_a_truth_table_is_scored_whole(case_file, name, degree, correct):
    gate = load_dataset(case_file(name), target="label")
    estimate = choose_and_estimate(gate, plan_search(gate, 0, degree=degree), 0)[1]
    assert (estimate.method, estimate.scores.correct) == ("truth_table", correct)


def test_any_other_tiny_table_is_not_scored_on_the_rows_it_learned():
    near_xor = table(np.array([[0, 0], [0, 1], [1, 0], [1, 1.1]]), [0, 1, 1, 0])
    estimate = choose_and_estimate(near_xor, plan_search(near_xor, 0, degree=2), 0)[1]
    assert estimate.method == "leave_one_out"
    assert estimate.scores.correct < estimate.scores.rows == 4


def test_fish_is_at_least_97_percent(real_file):
    fish = load_dataset(real_file("fish/Fish.csv"), target="Species")
    selection, estimate = choose_and_estimate(fish, plan_search(fish, 0), 0)
    assert selection.recipe.label == "linear discriminant on logs"
    assert estimate.scores.accuracy >= 0.97


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "target"), [("breast-cancer-wisconsin.data", -1), ("titanic.csv", "Survived")]
)
def test_it_is_within_a_point_of_scikit_learn_on_the_same_folds(real_file, name, target):
    dataset = load_dataset(real_file(f"public/{name}"), target=target)
    plan = plan_of(dataset, 5)
    peer = make_pipeline(StandardScaler(), LogisticRegressionCV(cv=3))
    X = fit_encoding(dataset).apply(dataset.table)
    theirs = cross_val_score(peer, X, dataset.y, cv=plan.splits()).mean()
    assert choose_and_estimate(dataset, plan, 0)[1].scores.accuracy >= theirs - 0.01
