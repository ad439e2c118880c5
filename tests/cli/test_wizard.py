import io
import shlex
import sys
from pathlib import Path

import pytest

pexpect = pytest.importorskip("pexpect")


@pytest.fixture
def terminal(cli):
    """The wizard in a real terminal, in the folder that `cli` uses."""
    child = pexpect.spawn(sys.executable, ["-m", "linsep", "wizard"], encoding="utf-8", timeout=60)
    child.logfile_read = io.StringIO()
    yield child
    child.close(force=True)


def converse(terminal, *exchanges):
    for prompt, answer in exchanges:
        terminal.expect_exact(prompt)
        terminal.sendline(answer)


def finish(terminal):
    terminal.expect(pexpect.EOF)
    terminal.close()
    screen = terminal.logfile_read.getvalue()
    assert "Traceback" not in screen
    return terminal.exitstatus, screen


@pytest.fixture
def piped(cli, monkeypatch):
    def run(*answers):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{answer}\n" for answer in answers)))
        return cli("wizard", "--json")

    return run


def test_a_session_asks_again_and_its_commands_give_the_same_files(cli, terminal):
    cli("noise", "letters", "--out", "it's noisy")
    Path("small.txt").write_text("2 1 2\n\n1 1\n\n1\nA\n\n1 -1\n\n-1\nB\n")
    converse(
        terminal,
        ("(train/load) [train]: ", "perhaps"),
        ("Answer train or load.", "T"),
        ("Training file [letters]: ", "nowhere.txt"),
        ("Training file [letters]: ", ""),
        ("(zeros/random) [zeros]: ", "random"),
        ("Seed [0]: ", "7"),
        ("Most epochs [1000]: ", "2.5"),
        ("Most epochs [1000]: ", "50"),
        ("Learning rate [1]: ", "0"),
        ("Learning rate [1]: ", "nan"),
        ("Learning rate [1]: ", ".5"),
        ("Threshold theta [0]: ", "1"),
        ("(0: never) [0]: ", "1e-5"),
        ("Save the weights to [weights.json]: ", "my net.json"),
        ("Test file (Enter to finish): ", "small.txt"),
        ("Test file (Enter to finish): ", "it's noisy/low.txt"),
        ("[low-results.txt]: ", "my net.json"),
        ("[low-results.txt]: ", ""),
        ("Test file (Enter to finish): ", "it's noisy/high.txt"),
        ("[high-results.txt]: ", "none"),
        ("Test file (Enter to finish): ", ""),
    )
    code, screen = finish(terminal)
    assert code == 0
    (mismatch,) = [line for line in screen.splitlines() if line.startswith("Error: small.txt")]
    assert "2" in mismatch and "63" in mismatch

    commands = [
        shlex.split(line)[1:] for line in screen.split("without the prompts:")[1].strip().splitlines()
    ]
    assert [command[0] for command in commands] == ["fit", "evaluate", "evaluate"]
    assert "--init random --seed 7 --max-iter 50 --eta0 0.5 --theta 1 --min-change 1e-05" in " ".join(
        commands[0]
    )
    written = {path: path.read_bytes() for path in (Path("my net.json"), Path("low-results.txt"))}
    for path in written:
        path.unlink()
    for command in commands:
        outcome = cli(*command)
        assert outcome.code == 0
        assert all(line in screen for line in outcome.out.splitlines())
    assert {path: path.read_bytes() for path in written} == written


@pytest.mark.parametrize(("key", "code"), [("c", 130), ("d", 1)])
def test_control_keys_leave_cleanly(terminal, key, code):
    converse(terminal, ("[train]: ", ""))
    terminal.expect_exact("[letters]: ")
    terminal.sendcontrol(key)
    status, screen = finish(terminal)
    assert (status, list(Path().iterdir())) == (code, [])
    assert "Stopped; nothing was written." in screen


def test_the_defaults_train_and_the_end_of_input_still_gives_the_commands(piped):
    assert piped(*[""] * 8).json["commands"] == [
        "linsep fit letters --textbook --test-size 0 --init zeros --max-iter 1000 --eta0 1 --theta 0 "
        "--out weights.json"
    ]


def test_saved_weights_are_loaded_and_no_file_is_replaced_unasked(cli, piped):
    cli("fit", "letters", "--textbook", "--test-size", 0, "--out", "weights.json")
    Path("letters-results.txt").write_text("mine")
    outcome = piped("load", "letters-results.txt", "", "letters", "", "", "-out.csv", "")
    assert outcome.json["commands"] == ["linsep evaluate weights.json letters --out ./-out.csv"]
    assert Path("letters-results.txt").read_text() == "mine"


def test_a_table_with_no_obvious_class_gets_one_more_question(piped):
    Path("t.csv").write_text("size,colour,shape\n" + "1.5,red,round\n2.5,blue,flat\n3.5,red,flat\n" * 3)
    outcome = piped("", "t.csv", *[""] * 5, "weight", "Shape", "", "")
    assert outcome.json["commands"][0].endswith("--target shape --out weights.json")
