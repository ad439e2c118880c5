"""The half-plane that holds the greatest sum of votes, among distinct points with integer coordinates.

Any split by a line is also made by a line through one of the points, its pivot, so turning a line about
each point in turn meets every split: O(n² log n), in integers. Two upper bounds, worked out in floats,
first rule out nearly every pivot: a cheap one over ever narrower arcs of directions, then a tight one.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Bools, Floats, Ints
from linsep.base.threads import row_slices
from linsep.geometry.lifting import bit_length
from linsep.geometry.points import EPSILON, TINY, Exact

_AXES = np.array([(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0), (1.0, 0.0)])
_DEPTH = 40  # how often an arc may be halved, with its ends still exact
_FEW_PIVOTS = 12  # an arc with no more is not worth halving
_PAIRS_AT_ONCE = 1 << 16


class _Arc(NamedTuple):
    """The normals between two ends, and the pivots that may still give a better line with one of them."""

    quadrant: int
    ends: Floats
    pivots: Ints
    hopes: Floats  # for each pivot, an upper bound on the votes that such a line wins
    band: Ints  # the points that may lie on either side of such a line
    above: float  # the votes of the others that lie above it


def best_half_plane(coordinates: Exact, votes: Ints) -> Bools:
    """Which points it holds. They must come sorted by their first coordinate."""
    search = _Search(coordinates, votes)
    search.finish(search.rough_hopes())
    return search.side


class _Search:
    def __init__(self, coordinates: Exact, votes: Ints) -> None:
        self.votes = votes.astype(np.float64)
        self.u, self.v = axes = _spread_out(coordinates)
        self.precision = 4 << 2 * bit_length(self.u)
        self.ranks = [np.unique(axis, return_inverse=True)[1] for axis in axes]
        self.floats = np.array([_in_floats(axis) for axis in axes])
        # Several times the most that rounding can move a height, or the moment at which two heights cross.
        self.error = 16 * EPSILON * np.abs(self.floats).sum(axis=0) + TINY
        self.side = np.full(len(votes), votes.sum() > 0)
        self.won = self.votes @ self.side
        self.turned = np.zeros(len(votes), dtype=bool)

    def rough_hopes(self) -> Floats:
        """(quadrants, pivots) bounds. Arcs are halved until that has cost as much as finishing would."""
        everyone, unbounded = np.arange(len(self.votes)), np.full(len(self.votes), np.inf)
        arcs = [_Arc(side, _AXES[side : side + 2], everyone, unbounded, everyone, 0) for side in range(4)]
        spent, settled = 0, np.full((4, len(everyone)), -np.inf)
        for _ in range(_DEPTH):
            hopes, crowded = settled.copy(), []
            for arc in arcs:
                few = (arc.hopes > self.won).sum() <= _FEW_PIVOTS
                crowded += [] if few else [arc]
                for table in (hopes, settled) if few else (hopes,):
                    table[arc.quadrant, arc.pivots] = np.maximum(table[arc.quadrant, arc.pivots], arc.hopes)
            spent += sum(2 * len(arc.band) + 6000 for arc in crowded)  # in pairs of `_tight_hopes`
            if not crowded or spent >= (hopes > self.won).sum() * len(everyone):
                break
            arcs = [self._half(arc, end) for arc in crowded for end in arc.ends]
            if arcs := [arc for arc in arcs if len(arc.pivots)]:
                likeliest = max(arcs, key=lambda arc: arc.hopes.max())
                self._turn(likeliest.pivots[likeliest.hopes.argmax()])
        return hopes

    def finish(self, rough: Floats) -> None:
        for quadrant in np.argsort(-rough.max(axis=1), kind="stable"):
            order = np.argsort(-rough[quadrant], kind="stable")
            for batch in row_slices(len(order), len(order), _PAIRS_AT_ONCE):
                pivots = order[batch][rough[quadrant, order[batch]] > self.won]
                if not len(pivots):
                    break
                hopes = self._tight_hopes(quadrant, pivots)
                for place in np.argsort(-hopes, kind="stable")[: (hopes > self.won).sum()]:
                    if hopes[place] > self.won:
                        self._turn(pivots[place])

    def _half(self, arc: _Arc, end: Floats) -> _Arc:
        """Over half an arc, count every vote for that may lie above a pivot, and each against that must."""
        ends, band, pivots = np.array([end, arc.ends.sum(axis=0) / 2]), arc.band, arc.pivots
        origin = pivots[len(pivots) // 2]  # heights near it change little over the arc
        heights = ends @ (self.floats.take(band, axis=1) - self.floats[:, origin, None])
        error = self.error[band] + self.error[origin]
        low, high = heights.min(axis=0) - error, heights.max(axis=0) + error
        votes, places, hopes = (
            self.votes[band],
            band.searchsorted(pivots),
            np.full(len(pivots), float(arc.above)),
        )
        for voters, reach, cuts in ((votes > 0, high, low), (votes < 0, low, high)):
            order = np.flatnonzero(voters)[reach[voters].argsort()]
            below = np.append(0, votes[order].cumsum())
            hopes += below[-1] - below[reach[order].searchsorted(cuts[places])]
        if not end.all():
            hopes -= self._level_losses(end, ends[1])[pivots]
        keep = (hopes > self.won) & ~self.turned[pivots]
        over, under = (
            low > high[places[keep]].max(initial=-np.inf),
            high < low[places[keep]].min(initial=np.inf),
        )
        return _Arc(
            arc.quadrant, ends, pivots[keep], hopes[keep], band[~(over | under)], arc.above + votes @ over
        )

    def _level_losses(self, axis: Floats, towards: Floats) -> Floats:
        """What each pivot loses, of the votes for that are level with it on an axis, once the normal turns.

        Rows that share a value are common, and no arc that ends at the axis is narrow enough to part them.
        """
        level, other = (0, 1) if axis[0] else (1, 0)
        order = np.lexsort((self.ranks[other] * np.sign(towards[other]), self.ranks[level]))
        ranks, votes, places = self.ranks[level][order], self.votes[order], np.arange(len(order))
        gains, losses = (np.append(0, np.maximum(sign * votes, 0).cumsum()) for sign in (1, -1))
        lost = np.empty(len(order))
        lost[order] = gains[places] - gains[ranks.searchsorted(ranks)]
        lost[order] += losses[ranks.searchsorted(ranks, "right")] - losses[places + 1]
        return lost

    def _tight_hopes(self, quadrant: int, pivots: Ints) -> Floats:
        """Turn a line about each pivot through a quadrant in floats, giving it the benefit of each doubt."""
        favour = np.sign(self.votes)
        first, last = (
            end + favour * self.error - (end[pivots, None] - favour * self.error[pivots, None])
            for end in _AXES[quadrant : quadrant + 2] @ self.floats
        )
        # A point level with the pivot at one end stays, all through the quadrant, where it is at the other.
        level_first, level_last = (
            ranks == ranks[pivots, None] for ranks in (self.ranks[quadrant % 2], self.ranks[1 - quadrant % 2])
        )
        starts_above = np.where(level_first, last, first) > 0
        crosses = (starts_above != (last > 0)) & ~level_last
        row, point = crosses.nonzero()
        first, last = first[crosses], last[crosses]
        # One row for each pivot, padded with crossings that change nothing.
        place = np.arange(len(row)) - row.searchsorted(np.arange(len(pivots)))[row]
        times, changes = np.zeros((2, len(pivots), place.max(initial=0) + 1))
        times[row, place], changes[row, place] = (
            first / (first - last),
            self.votes[point] * np.sign(last - first),
        )
        gains = np.take_along_axis(changes, times.argsort(axis=1), axis=1).cumsum(axis=1)
        return starts_above @ self.votes + gains.max(axis=1, initial=0)

    def _turn(self, pivot: int) -> None:
        """Try every line through one point, in integers."""
        if self.turned[pivot]:
            return
        self.turned[pivot] = True
        du, dv = self.u - self.u[pivot], self.v - self.v[pivot]
        right, upright = du > 0, du == 0
        others = np.flatnonzero(~upright)
        # Two slopes that differ do so by more than 1/precision, so their floors keep order and ties.
        slopes = (dv[others] * (self.precision)) // du[others]
        order = np.array(sorted(range(len(others)), key=slopes.tolist().__getitem__), dtype=np.intp)
        others, slopes = others[order], slopes[order]
        # Above a steeply falling line lie the points to the right. Each changes side at its own slope.
        above = right | (upright & (dv > 0))
        changes = np.where(right[others], -self.votes[others], self.votes[others])
        stops = np.append(0, 1 + np.flatnonzero(slopes[1:] != slopes[:-1]))
        sums = np.append(0, changes.cumsum())[stops]
        for stop, upper in ((stops[sums.argmax()], True), (stops[sums.argmin()], False)):
            side = above == upper
            side[others[:stop]] ^= True
            side[pivot] = self.votes[pivot] > 0
            if (won := self.votes @ side) > self.won:
                self.side, self.won = side, won


def _spread_out(coordinates: Exact) -> tuple[Exact, Exact]:
    """Centre the points and, if most lie near one line, shear it level, so that floats tell them apart."""
    u, v = (coordinates - coordinates[len(coordinates) // 2]).T
    some = slice(None, None, 1 + len(u) // 30)

    def thickness(slope: tuple[int, int]) -> Fraction:
        rise, run = slope
        return Fraction(_median(abs(v[some] * run - u[some] * rise)), abs(run))

    slopes = [(v[place], u[place]) for place in (0, len(u) // 8, -1 - len(u) // 8, -1) if u[place]]
    rise, run = min(slopes, key=thickness, default=(0, 1))
    return u, v * run - u * rise if 8 * thickness((rise, run)) < thickness((0, 1)) else v


def _median(values: Exact) -> int:
    return sorted(values)[len(values) // 2] if len(values) else 0


def _in_floats(axis: Exact) -> Floats:
    """Scaled so that a usual value is near 1, and none overflows."""
    sample = axis[:: 1 + len(axis) // 100]
    shift = max(_median(abs(sample[sample != 0])).bit_length(), bit_length(axis) - 500)
    return (axis / (1 << shift)).astype(np.float64)
