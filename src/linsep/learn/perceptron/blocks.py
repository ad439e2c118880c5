"""A perceptron on stored blocks: through them in turn on one machine, and mixed on a cluster."""

from contextlib import suppress
from copy import deepcopy
from functools import partial

import numpy as np

from linsep.base.arrays import Floats
from linsep.base.errors import LinsepError
from linsep.base.progress import progress
from linsep.learn.blocks import Block
from linsep.learn.fit import Fit
from linsep.learn.moments import Moments, column_moments
from linsep.learn.perceptron.examples import Examples
from linsep.learn.perceptron.fit import Training, with_validation
from linsep.learn.perceptron.keep import candidate_errors, kept_by_errors
from linsep.learn.perceptron.nets import Nets
from linsep.learn.perceptron.parts import Tally, close_epoch, mix, run_part, validation_errors
from linsep.learn.perceptron.settings import PerceptronSettings
from linsep.learn.stored import StoredBlocks


def fit_perceptron_blocks(
    blocks: StoredBlocks, n_classes: int, settings: PerceptronSettings, start: Floats | None = None
) -> Fit:
    """An epoch is a pass over every block. The stops and the kept weights go by all the rows."""
    # The order of the rows makes no difference to the batch rule.
    in_order = settings.rule == "batch" or not (settings.shuffle or blocks.store.remote)
    blocks = blocks.kept() if in_order or len(blocks.sources) == 1 else blocks.dealt(settings.seed)
    moments = column_moments(blocks) if settings.standardize else None
    nets = blocks.on_block(0, _new_nets, n_classes, settings, moments, start)
    run_epoch = _mixed_epoch if blocks.store.remote else _serial_epoch
    histories = []
    with progress("Training", settings.max_iter) as advance:
        while nets.running():
            tally = run_epoch(blocks, nets, settings)
            held = blocks.total(_validate, nets, settings) if settings.early_stopping else None
            if held is not None and not held[1]:
                raise LinsepError("validation_fraction leaves no row to validate on; raise it, or add rows.")
            histories.append(close_epoch(nets, tally, None if held is None else held[0] / held[1]))
            advance(1)
    weights = kept_by_errors(nets, partial(blocks.total, _judge, settings, nets.plans, nets.units.shape))
    training = Training(n_classes, settings)
    training.nets = nets
    return training.record(histories, tally.weight, weights[0])


def _examples(block: Block, settings: PerceptronSettings) -> Examples:
    examples = Examples.of(*block)
    with suppress(LinsepError):  # a block may be too small to spare a row
        return with_validation(examples, settings)
    return examples


def _new_nets(
    block: Block, n_classes: int, settings: PerceptronSettings, moments: Moments | None, start: Floats | None
) -> Nets:
    examples = Examples.of(*block)
    if not examples.data.n_training:
        examples = Examples.of(block.X, block.y)
    nets = Nets(examples, n_classes, [settings])
    nets.prepare(examples, moments)
    nets.start([settings], start)
    nets.plans["in_parts"], nets.plans["exact_pocket"] = True, False
    return nets


def _run(block: Block, nets: Nets, settings: PerceptronSettings, rows_before: int) -> Tally:
    return run_part(nets, _examples(block, settings), rows_before)


def _run_copy(block: Block, nets: Nets, settings: PerceptronSettings) -> tuple[Nets, Tally]:
    nets = deepcopy(nets)
    return nets, _run(block, nets, settings, 0)


def _serial_epoch(blocks: StoredBlocks, nets: Nets, settings: PerceptronSettings) -> Tally:
    order = np.arange(len(blocks.sources))
    if settings.shuffle:
        np.random.default_rng((settings.seed, int(nets.plans["epoch"].max()))).shuffle(order)
    tally = Tally.empty(nets)
    for place in order.tolist():
        tally = tally.plus(blocks.on_block(place, _run, nets, settings, tally.rows))
    return tally


def _mixed_epoch(blocks: StoredBlocks, nets: Nets, settings: PerceptronSettings) -> Tally:
    start = deepcopy(nets)
    return mix(nets, start, blocks.map(_run_copy, start, settings), add=settings.rule == "batch")


def _validate(block: Block, nets: Nets, settings: PerceptronSettings) -> tuple[Floats, float]:
    return validation_errors(nets, _examples(block, settings))


def _judge(
    block: Block, settings: PerceptronSettings, plans: Floats, shape: tuple[int, int], candidates: Floats
) -> Floats:
    return candidate_errors(_examples(block, settings), plans, shape, candidates)
