"""Trains every setting of a grid, and scores each on test files or by cross-validation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path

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


@dataclass(frozen=True, eq=False)
class Sweep:
    """The counts are (settings, sets). Set 0 is the training rows; cross-validation sums over its folds."""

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
    labelled = _labelled(dataset, tests) if tests else []
    n_splits = len(splits) or 1
    done = {(split, number): Outcome(*rest) for split, number, *rest in (journal.read() if journal else ())}
    if done:
        note(
            f"Resuming: {len(done):,} of {n_splits * len(settings):,} fits were done before the interruption."
        )
    with progress("Sweeping", n_splits * len(settings) - len(done)) as advance:
        for split in range(n_splits):
            training, scored = dataset, labelled
            if splits:
                training, held_out = (dataset.take(rows) for rows in splits[split])
                scored = [(held_out.table, held_out.y)]
            pending = {
                number: setting for number, setting in enumerate(settings) if (split, number) not in done
            }
            for numbers, outcomes in _run(training, scored, pending, tasks):
                done.update(zip([(split, number) for number in numbers], outcomes, strict=True))
                if journal:
                    journal.add([(split, number, *done[split, number]) for number in numbers])
                advance(len(numbers))

    by_setting = [[done[split, number] for split in range(n_splits)] for number in range(len(settings))]
    rows = (
        np.sum([[len(part) for part in split] for split in splits], axis=0)
        if splits
        else np.array([dataset.n_rows, *(len(y) for _, y in labelled)])
    )
    first_of: dict[tuple[object, ...], int] = {}
    models = [
        (setting.recipe.log, setting.recipe.degree, *(one.model for one in outcomes))
        for setting, outcomes in zip(settings, by_setting, strict=True)
    ]
    unscored = [np.nan] * len(rows)
    nets = any(_is_net(dataset, setting) for setting in settings)
    return Sweep(
        grid=grid,
        settings=settings,
        set_names=["train", *(_distinct_names(tests) or ["cv"])],
        rows=rows,
        folds=len(splits),
        epochs=np.array([[one.epochs for one in outcomes] for outcomes in by_setting]).mean(axis=1),
        stop_reasons=["/".join(sorted({one.stop_reason for one in outcomes})) for outcomes in by_setting],
        correct=np.array([[one.correct for one in outcomes] for outcomes in by_setting]).sum(axis=1),
        all_right=np.array(
            [[one.all_right or unscored for one in outcomes] for outcomes in by_setting], float
        ).sum(axis=1)
        if nets
        else None,
        same_as=np.array([first_of.setdefault(model, number) for number, model in enumerate(models)]),
    )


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
    training: Dataset, tests: list[tuple[Table, Ints]], settings: dict[int, Setting], tasks: TaskMap
) -> Iterator[tuple[list[int], list[Outcome]]]:
    """Only one design is held at a time."""
    by_encoding = defaultdict(list)
    for number, setting in settings.items():
        by_encoding[setting.recipe.log, setting.recipe.degree].append(number)
    for (log, degree), numbers in by_encoding.items():
        encoding = fit_encoding(training, log=log, degree=degree)
        sets = [(encoding.apply(table), y) for table, y in [(training.table, training.y), *tests]]
        design = Design(sets, len(training.classes), column_moments(MemoryBlocks(*sets[0])))
        parts, batches = zip(
            *_batches(training, design, {number: settings[number] for number in numbers}), strict=True
        )
        yield from zip(parts, tasks(run_batch, design, batches), strict=True)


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
