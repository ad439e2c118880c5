"""The job of `linsep report`: the verdict, the best linear rule, and how well it does on new rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from linsep.base.arrays import Floats, Ints
from linsep.base.tasks import TaskMap, local_tasks
from linsep.data.dataset import Dataset
from linsep.learn.blocks import MemoryBlocks
from linsep.learn.moments import column_moments
from linsep.model.model import Model
from linsep.studies.giveaway import Giveaway, find_giveaways
from linsep.studies.learning_curves import LearningCurves, learning_curves
from linsep.studies.metrics import Scores
from linsep.studies.nested import Estimate, choose_and_estimate
from linsep.studies.pair_views import PairView, pair_views
from linsep.studies.search_plan import plan_search
from linsep.studies.select import Selection
from linsep.studies.separable import MAX_CLASSES, SeparableStudy, separable_study
from linsep.studies.training import Recipe, Trained, train_for_saving

if TYPE_CHECKING:
    from linsep.data.stream_split import StreamSplit

MAX_CLASSES_SHOWN = 30
PROOF_BUDGET_SECONDS = 5.0


@dataclass(frozen=True)
class Report:
    dataset: Dataset
    notes: tuple[str, ...]  # what was done to the data, in sentences; a caller may add its own
    seed: int
    digest: str
    separable: bool | None  # whether one rule gets every row right; None is undecided
    separability: SeparableStudy  # of the classes shown
    selection: Selection
    estimate: Estimate
    trained: Trained  # on every row
    on_training: Scores
    giveaways: tuple[Giveaway, ...]
    influence: Floats  # for each column of the design, how far one standard deviation moves the scores apart
    columns: Ints  # the features, the most influential first
    shown: Ints  # the classes in the matrices: all, or the most often confused
    pairs: tuple[PairView, ...]
    curves: LearningCurves

    @property
    def n_rows(self) -> int:
        """Of streamed data, `dataset` is only a sample of these."""
        return self.on_training.rows

    @property
    def model(self) -> Model:
        return self.trained.model


def report_study(
    dataset: Dataset,
    recipe: Recipe | None = None,
    seed: int = 0,
    *,
    log: bool = False,
    degree: int = 1,
    class_weight: str | None = None,
    tasks: TaskMap = local_tasks,
    streamed: "StreamSplit | None" = None,
) -> Report:
    """Without a recipe, cross-validation chooses one. With `streamed`, the dataset is its sample.

    >>> from linsep.data.dataset import load_dataset
    >>> report = report_study(load_dataset("iris"))
    >>> report.separable, report.estimate.scores.correct
    (False, 147)
    """
    dataset = replace(dataset, targets=None)  # of a pattern file, it is the labels that are modelled
    plan = plan_search(dataset, seed, log=log, degree=degree, class_weight=class_weight)
    plan = replace(plan, recipes=(recipe,)) if recipe else plan
    selection, estimate = choose_and_estimate(dataset, plan, seed, tasks)
    study_of: Callable[..., SeparableStudy] = separable_study
    if streamed is None:
        trained, on_training = train_for_saving(dataset, selection.recipe)
    else:
        from linsep.studies.streamed_fit import fit_stream
        from linsep.studies.streamed_separable import separable_stream

        whole, study_of = fit_stream(streamed, selection.recipe), partial(separable_stream, streamed)
        trained, on_training = Trained(whole.model, whole.fit), whole.train
    model = trained.model
    influence = _influence(model, dataset.take(plan.rows))
    columns = _ranked_features(influence, model)
    shown = _most_confused(estimate.scores.confusion)
    separable, separability = _prove(
        dataset, shown, partial(study_of, degree=degree, budget_seconds=PROOF_BUDGET_SECONDS, seed=seed)
    )
    return Report(
        dataset=dataset,
        notes=(*dataset.notes, *(streamed.whole.notes() if streamed else ())),
        seed=seed,
        digest=dataset.table.digest(),
        separable=separable,
        separability=separability,
        selection=selection,
        estimate=estimate,
        trained=trained,
        on_training=on_training.scores,
        giveaways=find_giveaways(dataset, seed),
        influence=influence,
        columns=columns,
        shown=shown,
        pairs=pair_views(dataset, model, shown, columns.tolist(), seed),
        curves=learning_curves(dataset, selection.recipe, plan, seed, tasks),
    )


def _prove(
    dataset: Dataset, shown: Ints, study_of: Callable[[Dataset], SeparableStudy]
) -> tuple[bool | None, SeparableStudy]:
    """The classes shown are the hardest. A no among them holds for all the classes, but a yes does not."""
    study = study_of(dataset.with_classes([dataset.classes[code] for code in shown]))
    if len(shown) == len(dataset.classes) or not study.joint.separable:
        return study.joint.separable, study
    return (study_of(dataset).joint.separable if len(dataset.classes) <= MAX_CLASSES else None), study


def _influence(model: Model, sample: Dataset) -> Floats:
    coef = model.rule.coef
    spreads = column_moments(MemoryBlocks(model.design(sample.table), sample.y)).std
    return spreads * (np.ptp(coef, axis=0) if len(coef) > 1 else np.abs(coef[0]))


def _ranked_features(influence: Floats, model: Model) -> Ints:
    """A category's levels add up as independent parts would, and a product counts for its left factor."""
    owners = [place for place, column in enumerate(model.encoding.columns) for _ in column.names]
    owners += [owners[product.left] for product in model.encoding.products]
    return np.argsort(-np.bincount(owners, influence**2), kind="stable")


def _most_confused(confusion: Ints) -> Ints:
    mistakes = confusion.sum(axis=0) + confusion.sum(axis=1) - 2 * confusion.diagonal()
    return np.sort(np.argsort(-mistakes, kind="stable")[:MAX_CLASSES_SHOWN])
