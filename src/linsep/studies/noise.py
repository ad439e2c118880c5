"""Nested noisy copies of a pattern file: each keeps the wrong pixels of the one before, and adds more."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from linsep.base.errors import LinsepError, check_number
from linsep.data.patterns import Patterns


def noisy_copies(patterns: Patterns, counts: Mapping[str, int], seed: int = 0) -> dict[str, Patterns]:
    """For each named level, a copy in which every record has exactly that many pixels flipped.

    >>> from linsep.data.read import read_table
    >>> letters = read_table("letters").patterns
    >>> low = noisy_copies(letters, {"low": 6})["low"]
    >>> int((low.inputs != letters.inputs).sum()) / len(low.inputs)
    6.0
    """
    inputs = patterns.inputs
    # Bipolar pixels change sign; 0/1 pixels and grey levels are mirrored within their range.
    flipped = -inputs if inputs.min() < 0 else max(inputs.max(), 1) - inputs
    stuck = flipped == inputs  # a bipolar 0 is a missing pixel, and has no opposite
    room = (~stuck).sum(axis=1)
    tightest = int(room.argmin())
    for level, count in counts.items():
        check_number(level, count, whole=True)
        if count > room[tightest]:
            raise LinsepError(
                f"{level.capitalize()} noise asks for {count} wrong pixels, but record {tightest + 1} has "
                f"only {room[tightest]} to flip; lower the counts."
            )
    # One random order of the pixels serves every level, which is what nests them.
    rank = (np.random.default_rng(seed).random(inputs.shape) + stuck).argsort(axis=1).argsort(axis=1)
    return {
        level: replace(
            patterns,
            inputs=np.where(rank < count, flipped, inputs),
            title=patterns.title and f"Synthetic {level} noise: {count} wrong pixels per record, seed {seed}",
        )
        for level, count in counts.items()
    }
