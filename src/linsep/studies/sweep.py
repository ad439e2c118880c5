"""Trains every setting of a grid, and scores each on test files or by cross-validation."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from linsep import __version__
from linsep.base.arrays import Floats, Ints
from linsep.base.errors import LinsepError
from linsep.base.progress import note, progress
from linsep.base.tasks import TaskMap, local_tasks
from linsep.data.dataset import Dataset
from linsep.data.encoding import fit_encoding
from linsep.data.split import folds
from linsep.data.table import Table
from linsep.learn.blocks import MemoryBlocks
from linsep.learn.decision import Decision
from linsep.learn.moments import column_moments
from linsep.learn.weights import row_weights
from linsep.model.model import Model
from linsep.studies.evaluate import NO_LABEL, evaluate, label_notes
from linsep.studies.sweep_effects import Effect, factor_effects
from linsep.studies.sweep_fits import Batch, Design, Outcome, can_stack, run_batch
from linsep.studies.sweep_grid import Grid, Setting
from linsep.studies.sweep_journal import Journal
from linsep.studies.training import learning_targets

# A batch is also what an interruption can lose.
_MOST_IN_A_BATCH = 256
_WORK_PER_BATCH = 4_000_000  # multiplications in one epoch of all its fits


class _Part(NamedTuple):
    """One fold, or the whole data with its test files."""

    training: Dataset
    tests: list[tuple[Table, Ints]]


@dataclass(frozen=True, eq=False)
class Sweep:
    """The counts are (settings, sets). Set 0 is the training rows; cross-validation sums over its folds."""

    source: str
    grid: Grid
    settings: list[Setting]
    set_names: list[str]
    rows: Ints  # of each set
    folds: int  # 0 with test files
    epochs: Floats  # the mean over the folds
    stop_reasons: list[str]
    correct: Ints  # by argmax
    all_right: (
        Floats | None
    )  # if any setting is a threshold net; NaN for one whose outputs were trained jointly
    same_as: Ints  # the first setting that gives the same model

    @cached_property
    def results(self) -> dict[str, Floats]:
        """For each setting: its epochs, and its scores over all the test rows."""
        counts = {"accuracy": self.correct, "all_outputs_accuracy": self.all_right}
        scores = {
            name: right[:, 1:].sum(axis=1) / self.rows[1:].sum()
            for name, right in counts.items()
            if right is not None
        }
        return {"epochs": self.epochs, **scores}

    def ranking(self, score: str = "accuracy") -> Ints:
        """The settings, best first. Ties go to the other score, then to fewer epochs."""
        scores = [-self.results[name] for name in self.results if name not in ("epochs", score)]
        return np.lexsort([self.epochs, *scores, -self.results[score]])

    @cached_property
    def effects(self) -> list[Effect]:
        complete = {name: result for name, result in self.results.items() if not np.isnan(result).any()}
        return factor_effects(self.grid, self.settings, complete)


def sweep_journal(
    output: Path, dataset: Dataset, settings: Sequence[Setting], tests: Sequence[Table], cv: int, seed: int
) -> Journal:
    tables = [(table.digest(), table.decimal, table.day_first) for table in (dataset.table, *tests)]
    facts = (__version__, tables, dataset.target, dataset.classes, dict(dataset.readings), cv, seed)
    identity = sha256(repr((facts, [setting.recipe for setting in settings])).encode())
    identity.update(dataset.y.tobytes() + (b"" if dataset.targets is None else dataset.targets.tobytes()))
    return Journal(output, identity.hexdigest())


def sweep_study(
    dataset: Dataset,
    grid: Grid,
    settings: list[Setting],
    tests: Sequence[Table] = (),
    cv: int = 5,
    seed: int = 0,
    journal: Journal | None = None,
    tasks: TaskMap = local_tasks,
) -> Sweep:
    """Without `tests`, each setting is scored by `cv` folds. Fits that `journal` holds are not run again."""
    splits = [] if tests else folds(dataset.y, cv, seed)
    if not tests and not splits:
        raise LinsepError(
            f"{dataset.table.source} has no class of two rows to cross-validate on; give --test FILE."
        )
    parts = [_Part(dataset, _labelled(dataset, tests))] if tests else []
    for training, test in splits:
        parts.append(_Part(dataset.take(training), [(dataset.table.take(test), dataset.y[test])]))
    outcomes = _outcomes(parts, settings, journal, tasks)
    rows = np.sum([[part.training.n_rows, *(len(y) for _, y in part.tests)] for part in parts], axis=0)

    def summed(measure: Callable[[Outcome], Any]) -> Any:
        return np.sum([list(map(measure, by_fold)) for by_fold in outcomes], axis=1)

    nets, unscored = any(_is_net(dataset, setting) for setting in settings), [np.nan] * len(rows)
    return Sweep(
        source=dataset.table.source,
        grid=grid,
        settings=settings,
        set_names=["train", *(_distinct_names(tests) or ["cv"])],
        rows=rows,
        folds=len(splits),
        epochs=summed(lambda one: one.epochs) / len(parts),
        stop_reasons=["/".join(sorted({one.stop_reason for one in by_fold})) for by_fold in outcomes],
        correct=summed(lambda one: one.correct),
        all_right=summed(lambda one: one.all_right or unscored) if nets else None,
        same_as=_first_alike(settings, outcomes),
    )


def _outcomes(
    parts: list[_Part], settings: list[Setting], journal: Journal | None, tasks: TaskMap
) -> list[list[Outcome]]:
    """For each setting, its outcome on each part."""
    done = {(place, number): Outcome(*rest) for place, number, *rest in (journal.read() if journal else ())}
    total = len(parts) * len(settings)
    if done:
        note(f"Resuming: {len(done):,} of {total:,} fits were done before the interruption.")
    with progress("Sweeping", total - len(done)) as advance:
        for place, part in enumerate(parts):
            pending = {number: one for number, one in enumerate(settings) if (place, number) not in done}
            for numbers, outcomes in _run(part, pending, tasks):
                done.update(zip([(place, number) for number in numbers], outcomes, strict=True))
                if journal:
                    journal.add([(place, number, *done[place, number]) for number in numbers])
                advance(len(numbers))
    return [[done[place, number] for place in range(len(parts))] for number in range(len(settings))]


def _first_alike(settings: list[Setting], outcomes: list[list[Outcome]]) -> Ints:
    models = (
        (setting.recipe.log, setting.recipe.degree, *(one.model for one in by_fold))
        for setting, by_fold in zip(settings, outcomes, strict=True)
    )
    first_of: dict[tuple[object, ...], int] = {}
    return np.array([first_of.setdefault(model, number) for number, model in enumerate(models)])


def _is_net(dataset: Dataset, setting: Setting) -> bool:
    """Whether "all outputs right" can say something that argmax does not."""
    settings = setting.recipe.settings
    if len(dataset.classes) > 2 or dataset.targets is not None:
        return getattr(settings, "multiclass", None) == "ovr"
    return bool(getattr(settings, "theta", 0))


def _distinct_names(tables: Sequence[Table]) -> list[str]:
    names = [Path(table.source).stem for table in tables]
    taken = [*names, "train"]
    return [f"{name}_{place}" if taken.count(name) > 1 else name for place, name in enumerate(names, 1)]


def _labelled(dataset: Dataset, tables: Sequence[Table]) -> list[tuple[Table, Ints]]:
    """Each test file's labelled rows. An untrained model gets them the checks and notes of `evaluate`."""
    encoding, labelled = fit_encoding(dataset), []
    zeros = np.zeros((1, len(encoding.names)))
    blank = Model("perceptron", encoding, dataset.target, dataset.classes, zeros, np.zeros(1), Decision())
    for table in tables:
        evaluation = evaluate(blank, table)
        for text in label_notes(blank, table, evaluation):
            note(text)
        known = evaluation.actual != NO_LABEL
        labelled.append((encoding.align(table).take(known), evaluation.actual[known]))
    return labelled


def _run(
    part: _Part, settings: dict[int, Setting], tasks: TaskMap
) -> Iterator[tuple[list[int], list[Outcome]]]:
    """Only one design is held at a time."""
    training, tests = part.training.gathered(), part.tests
    by_encoding = defaultdict(list)
    for number, setting in settings.items():
        by_encoding[setting.recipe.log, setting.recipe.degree].append(number)
    for (log, degree), numbers in by_encoding.items():
        encoding = fit_encoding(training, log=log, degree=degree)
        sets = [(encoding.apply(table), y) for table, y in [(training.table, training.y), *tests]]
        design = Design(sets, len(training.classes), column_moments(MemoryBlocks(*sets[0])))
        groups, batches = zip(
            *_batches(training, design, {number: settings[number] for number in numbers}), strict=True
        )
        yield from zip(groups, tasks(run_batch, design, batches), strict=True)


def _batches(
    training: Dataset, design: Design, settings: dict[int, Setting]
) -> Iterator[tuple[list[int], Batch]]:
    alike = defaultdict(list)
    for number, setting in settings.items():
        recipe = setting.recipe
        alike[
            type(recipe.settings), getattr(recipe.settings, "multiclass", None), recipe.class_weight
        ].append(number)
    fitting = _WORK_PER_BATCH // (design.sets[0][0].size * design.n_classes + 1)
    for (_, multiclass, class_weight), numbers in alike.items():
        first = settings[numbers[0]].recipe.settings
        # A joint model learns a pattern file's labels, not its target vectors.
        _, wanted, codes = learning_targets(
            training if multiclass == "ovr" else replace(training, targets=None), first
        )
        weights = row_weights(training.y, design.n_classes, class_weight)
        size = max(
            1, min(fitting, _MOST_IN_A_BATCH) if can_stack(design, first, weights) else min(fitting // 50, 8)
        )
        for start in range(0, len(numbers), size):
            part = numbers[start : start + size]
            yield part, Batch([settings[number].recipe.settings for number in part], wanted, codes, weights)
