"""Runs each script of examples/, and checks the figures that the tutorial quotes."""

import re
import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def example(capfd, monkeypatch, tmp_path):
    def run(name, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
        plt.close("all")
        pictures = [path.name for path in tmp_path.iterdir()]
        assert pictures == ([] if name == "plain_perceptron" else [f"{name.replace('_', '-')}.png"])
        return capfd.readouterr().out

    return run


def assert_quoted(text):
    assert text.strip() in (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")


def test_iris_pairs(example):
    lines = example("iris_pairs").splitlines()
    for line in lines[-7:]:
        assert_quoted(line[:63])
    # The defaults shuffle, so their last digits may differ between versions and processors.
    course, defaults = lines[-1].split()[1:3], list(map(float, lines[-1].split()[3:]))
    assert course == ["0.959", "0.925"]
    assert defaults == pytest.approx([0.975, 0.945], abs=0.012)


def test_fish_pairs(example, real_file):
    defaults = example("iris_pairs", ".", real_file("fish/Fish.csv")).splitlines()[-1]
    assert defaults.startswith("Fish on Length2, Length3, Height, defaults")
    assert list(map(float, re.findall(r"0\.\d+", defaults))) == pytest.approx([0.98, 0.96], abs=0.011)


@pytest.mark.parametrize("name", ["first_100_iris", "plain_perceptron"])
def test_the_first_100_iris_rows(example, name):
    text = example(name)
    assert text == "w = (-1.1, -3.6, 5.2, 2.2), b = -1\n4 epochs, 5 updates, 100 of 100 right\n"
    assert_quoted(text)


def test_the_oracle_needs_only_the_standard_library():
    lines = (ROOT / "examples" / "plain_perceptron.py").read_text(encoding="utf-8").splitlines()
    imported = {line.split()[1] for line in lines if line.startswith(("import ", "from "))}
    assert imported and imported <= sys.stdlib_module_names


def test_two_medicines(example):
    text = example("two_medicines")
    assert text.startswith("w = (-0.0968, 1.25445), b = -4.28\n34 iterations; errors: 105 139 205")
    assert_quoted(text)


def test_noisy_letters(example):
    assert_quoted(example("noisy_letters"))


def test_letters_sweep(example):
    text = example("letters_sweep")
    assert "900 settings" in text
    assert "only 476 different models" in text


def test_one_vs_rest(example):
    text = example("one_vs_rest")
    assert re.search("all three right: 22 of 30\nthe most confident: 2[89] of 30\n", text)
    assert_quoted("\n".join(text.splitlines()[:4]))
