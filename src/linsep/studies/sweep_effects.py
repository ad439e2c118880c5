"""How far each factor of a sweep moves a result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from linsep.base.arrays import Floats
from linsep.studies.sweep_grid import Grid, Setting


@dataclass(frozen=True)
class Response:
    """One result, at each value of a factor, over all the settings that have that value."""

    means: Floats
    lowest: Floats
    highest: Floats
    share: float  # of the result's variance, explained by this factor alone

    @property
    def spread(self) -> float:
        """From the worst value's mean to the best's."""
        return float(np.ptp(self.means))


@dataclass(frozen=True)
class Effect:
    name: str
    values: tuple[Any, ...]
    responses: dict[str, Response]


def factor_effects(grid: Grid, settings: Sequence[Setting], results: dict[str, Floats]) -> list[Effect]:
    """The main effect of each factor with two values or more. Each of `results` has a number per setting."""
    effects = []
    for name, values in grid.items():
        if len(values) > 1:
            places = {value: place for place, value in enumerate(values)}
            having = [number for number, setting in enumerate(settings) if name in setting.values]
            levels = np.array([places[settings[number].values[name]] for number in having])
            responses = {key: _response(result[having], levels) for key, result in results.items()}
            effects.append(Effect(name, values, responses))
    return effects


def _response(result: Floats, levels: Any) -> Response:
    counts = np.bincount(levels)
    means = np.bincount(levels, result) / counts
    ordered, starts = result[np.argsort(levels, kind="stable")], counts.cumsum() - counts
    share = means[levels].var() / result.var() if np.ptp(result) else 0.0
    return Response(
        means, np.minimum.reduceat(ordered, starts), np.maximum.reduceat(ordered, starts), float(share)
    )
