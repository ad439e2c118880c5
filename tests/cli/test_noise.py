from pathlib import Path

import pytest

from linsep.data.read import read_table

LEVELS = ("low", "medium", "high")


def wrong_pixels(source, folder):
    clean = read_table(source).patterns
    copies = [read_table(f"{folder}/{level}.txt").patterns for level in LEVELS]
    for copy in copies:
        assert (copy.labels, copy.grid, copy.header) == (clean.labels, clean.grid, clean.header)
        assert (copy.targets == clean.targets).all()
        assert set(copy.inputs.ravel()) <= set(clean.inputs.ravel())
    return [copy.inputs != clean.inputs for copy in copies]


@pytest.mark.parametrize(
    ("flags", "counts"),
    [([], [6, 9, 12]), (["--low", 0], [0, 3, 6]), (["--low", 1, "--medium", 1, "--high", 63], [1, 1, 63])],
)
def test_the_copies_are_nested_with_exact_counts(cli, flags, counts):
    result = cli("noise", "letters", *flags, "--json").json
    low, medium, high = wrong = wrong_pixels("letters", "noisy")
    assert [set(level.sum(axis=1)) for level in wrong] == [{count} for count in counts]
    assert (low <= medium).all() and (medium <= high).all()
    assert [file["wrong_pixels"] for file in result["files"]] == counts


def test_the_seed_fixes_the_noise(cli):
    for folder, seed in (("a", 0), ("b", 0), ("c", 1)):
        cli("noise", "letters", "--out", folder, "--seed", seed)
    a, b, c = (wrong_pixels("letters", folder)[0] for folder in "abc")
    assert (a == b).all() and (a != c).any()
    assert len({tuple(record) for record in a}) == 21


@pytest.mark.parametrize("pixels", ["1 0 0\n0 1 1", "1 0 -1\n0 -1 1"])
def test_binary_pixels_flip_and_missing_bipolar_ones_do_not(cli, pixels):
    Path("p.txt").write_text(f"6 2 2\n\n{pixels}\n\n1 -1\nA\n\n{pixels}\n\n-1 1\nB\n")
    cli("noise", "p.txt", "--low", 1, "--medium", 2, "--high", 4)
    assert [level.sum(axis=1).tolist() for level in wrong_pixels("p.txt", "noisy")] == [
        [1, 1],
        [2, 2],
        [4, 4],
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["iris"], "needs a pattern file"),
        (["letters", "--low", 60], "High noise asks for 66 wrong pixels, but record 1 has only 63"),
        (["letters", "--medium", 3], "are 6, 3 and 12"),
    ],
)
def test_a_bad_request_writes_nothing(cli, arguments, message):
    outcome = cli("noise", *arguments)
    assert (outcome.code, list(Path().iterdir())) == (2, [])
    assert message in outcome.err


def test_it_never_writes_over_its_input(cli):
    cli("noise", "letters")
    before = Path("noisy/low.txt").read_text()
    assert cli("noise", "noisy/high.txt").code == 2
    assert Path("noisy/low.txt").read_text() == before
