from dataclasses import replace

import numpy as np

from linsep.data.read import read_table
from linsep.present.figures import figure_svg
from linsep.present.letters import MAX_GRIDS, plot_letters

LETTERS = read_table("letters").patterns


def grid_at(ax, line, column):
    return ax.collections[0].get_array()[10 * line : 10 * line + 9, 8 * column : 8 * column + 7]


def test_each_grid_holds_its_record_or_its_outputs_weights():
    coef = np.arange(7 * 63.0).reshape(7, 63) - 100
    letters, weights = plot_letters(LETTERS, coef, np.arange(7.0)).axes
    assert (grid_at(letters, 1, 5).ravel() == LETTERS.inputs[LETTERS.labels.index("J2")]).all()
    assert (grid_at(weights, 0, 2).ravel() == coef[2]).all()
    assert weights.texts[2].get_text() == "C  b = 2"
    assert weights.collections[0].get_clim() == (-340, 340)


def test_a_large_file_shows_its_first_records_with_their_labels_as_text():
    many = replace(LETTERS, inputs=np.tile(LETTERS.inputs, (50, 1)), labels=("$x$",) * 1050)
    assert figure_svg(plot_letters(many)).count(">$x$<") == MAX_GRIDS


def test_the_weights_bear_the_names_of_the_nets_own_classes():
    def names(coef, classes):
        return [text.get_text() for text in plot_letters(LETTERS, coef, None, classes).axes[1].texts]

    assert names(np.ones((3, 63)), "ACK") == ["A", "C", "K"]
    assert names(np.ones((1, 63)), "AC") == ["C"]
    assert names(np.ones((7, 63)), "BCDEJKA") == list("BCDEJKA")
