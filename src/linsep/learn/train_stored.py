"""The door to every learner, for rows that are not in memory together."""

from linsep.base.arrays import Floats
from linsep.learn.discriminant.settings import DiscriminantSettings
from linsep.learn.fit import Fit
from linsep.learn.logistic.settings import LogisticCVSettings
from linsep.learn.perceptron.settings import PerceptronSettings
from linsep.learn.stored import StoredBlocks
from linsep.learn.train import Settings


def train_stored(
    blocks: StoredBlocks, n_classes: int, settings: Settings, start: Floats | None = None
) -> Fit:
    """As `train`. Each learner is imported on use, so that a command loads only its own kernels."""
    if isinstance(settings, PerceptronSettings):
        from linsep.learn.perceptron.blocks import fit_perceptron_blocks

        return fit_perceptron_blocks(blocks, n_classes, settings, start)
    if isinstance(settings, DiscriminantSettings):
        from linsep.learn.discriminant.fit import fit_discriminant_blocks

        return fit_discriminant_blocks(blocks, n_classes, settings)
    if isinstance(settings, LogisticCVSettings):
        from linsep.learn.logistic.cv_blocks import search_blocks

        fit = search_blocks(blocks, n_classes, settings, [settings.l1_ratio]).fit
        del fit.chosen["l1_ratio"]
        return fit
    from linsep.learn.logistic.fit import fit_logistic_blocks

    return fit_logistic_blocks(blocks, n_classes, settings, start)
