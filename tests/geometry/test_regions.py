import numpy as np
import pytest
from matplotlib.path import Path

from linsep.geometry.curves import outlines
from linsep.geometry.regions import Box, class_regions, inner_edges, level_line, padded_box

UNIT = Box(np.zeros(2), np.ones(2))


def signed_area(ring):
    x, y = ring.T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


@pytest.mark.parametrize("seed", range(20))
def test_regions_tile_the_box_and_hold_the_points_of_their_class(seed):
    rng = np.random.default_rng(seed)
    outputs = rng.choice([1, 3, 8])
    scale = 10.0 ** rng.integers(-9, 10, 2)
    low = scale * rng.choice([0, -3, 1e4], 2)
    box = Box(low, low + scale)
    slopes = rng.normal(size=(outputs, 2))
    coef = slopes / scale
    intercept = -coef @ box.from_unit(np.full(2, 0.5)) + rng.normal(size=outputs) / 5
    regions = [box.to_unit(corners) for corners in class_regions(coef, intercept, box)]
    assert sum(map(signed_area, regions)) == pytest.approx(1)
    points = rng.random((200, 2))
    scores = box.from_unit(points) @ coef.T + intercept
    winners = scores.argmax(axis=1) if outputs > 1 else scores[:, 0] > 0
    for code in np.unique(winners):
        assert Path(regions[int(code)]).contains_points(points[winners == code]).all()


@pytest.mark.parametrize(
    ("outputs", "zero_is_positive", "corners"), [(1, False, [4, 0]), (1, True, [0, 4]), (3, True, [4, 0, 0])]
)
def test_zero_weights_give_the_whole_box_to_the_class_that_wins_ties(outputs, zero_is_positive, corners):
    regions = class_regions(np.zeros((outputs, 2)), np.zeros(outputs), UNIT, zero_is_positive)
    assert list(map(len, regions)) == corners
    assert len(inner_edges(regions, UNIT)) == 0


def test_level_lines_upright_through_corners_and_outside():
    assert sorted(level_line(np.array([4.0, 0]), -1, UNIT)[0].tolist()) == [[0.25, 0], [0.25, 1]]
    assert sorted(level_line(np.array([1.0, -1]), 0, UNIT)[0].tolist()) == [[0, 0], [1, 1]]
    assert len(level_line(np.array([1.0, 1]), 5, UNIT)) == 0


def test_padding_follows_the_range_and_survives_constant_and_missing_columns():
    box = padded_box(np.array([[1e-9, 7, 0, np.nan], [2e-9, 7, 0, np.nan]]), 0.1)
    assert box.low == pytest.approx([0.9e-9, 6.3, -0.1, -0.1], abs=0)
    assert box.high == pytest.approx([2.1e-9, 7.7, 0.1, 0.1], abs=0)


def test_a_circle_is_traced_with_a_hole_in_the_region_around_it():
    shapes = outlines(lambda at: 0.09 - ((at - 0.5) ** 2).sum(axis=1, keepdims=True), UNIT, theta=0.05)
    outside, inside = (sum(map(signed_area, rings)) for rings in shapes.regions)
    assert (inside, outside) == pytest.approx((0.09 * np.pi, 1 - 0.09 * np.pi), abs=1e-4)
    assert np.hypot(*(np.vstack(shapes.boundary) - 0.5).T) == pytest.approx(0.3, abs=1e-4)
    radii = [np.hypot(*(line - 0.5).T).mean() for line in shapes.dead_zone]
    assert radii == pytest.approx([0.14**0.5, 0.2], abs=1e-4)


def test_a_curve_passes_crowded_rows_on_their_true_side():
    rows = np.column_stack([np.geomspace(1e-5, 1, 50), np.full(50, 0.5)])
    shapes = outlines(lambda at: np.log(at[:, :1].clip(1e-6) / 1e-4), UNIT, rows=rows)
    across = np.vstack(shapes.boundary)[:, 0]
    assert rows[rows[:, 0] < 1e-4, 0].max() < across.min() <= across.max() < rows[rows[:, 0] > 1e-4, 0].min()
