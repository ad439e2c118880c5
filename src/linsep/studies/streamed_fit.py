"""The job of `linsep fit`, on rows that are streamed."""

from dataclasses import replace

import numpy as np

from linsep.data.stream_split import StreamSplit
from linsep.learn.blocks import Block
from linsep.learn.train_stored import train_stored
from linsep.learn.weights import row_weights
from linsep.model.model import Model
from linsep.studies.evaluate import Evaluation, judge, pooled
from linsep.studies.fit import FitStudy
from linsep.studies.training import Recipe, model_of


def fit_stream(split: StreamSplit, recipe: Recipe) -> FitStudy:
    """The model learns from every training row, and is scored on every row. The study holds the sample."""
    sample, encoding = split.stream.sample, split.encoding(log=recipe.log, degree=recipe.degree)
    classes = np.arange(len(sample.classes))
    weights = row_weights(classes, len(classes), recipe.class_weight, split.sizes.astype(float))
    blocks = split.blocks(encoding)
    # A perceptron stores the design in an order of its own.
    blocks = blocks if recipe.settings.kind == "perceptron" else blocks.kept()
    class_weights = None if weights is None or recipe.class_weight is None else weights / split.sizes
    fit = train_stored(blocks.weighted(class_weights), len(classes), recipe.settings)
    model = model_of(sample, recipe, recipe.settings, encoding, fit)
    on_training, digits = blocks.fold(_merge_training, _judge_training, model)
    model = replace(model, digits=min(digits, default=None))
    held_out = split.blocks(encoding, test=True)
    on_test = held_out.fold(_merge, _judge, model) if held_out.n_rows else None
    return FitStudy(sample, np.flatnonzero(split.sample_held), recipe, model, fit, on_training, on_test)


def _judge_training(block: Block, model: Model) -> tuple[Evaluation, set[int]]:
    predicted, digits = model.rule.classes_and_safe_digits(block.X)
    return pooled([judge(model, block.X, block.y, predicted)]), set(digits)


def _merge_training(
    left: tuple[Evaluation, set[int]], right: tuple[Evaluation, set[int]]
) -> tuple[Evaluation, set[int]]:
    return pooled([left[0], right[0]]), left[1] & right[1]


def _judge(block: Block, model: Model) -> Evaluation:
    return pooled([judge(model, block.X, block.y)])


def _merge(left: Evaluation, right: Evaluation) -> Evaluation:
    return pooled([left, right])
