"""Prompts that build `fit` and `evaluate` commands, and run them: what is printed is what was run."""

import shlex
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from math import inf
from pathlib import Path

import typer

from linsep.base.errors import LinsepError, check_number
from linsep.base.files import check_outputs
from linsep.cli.app import build_app
from linsep.cli.common_options import Json
from linsep.data.dataset import load_dataset
from linsep.data.read import read_table
from linsep.model.file import load
from linsep.present.terminal import print_error, print_json, print_line, printable
from linsep.studies.evaluate import evaluate, label_notes

Check = Callable[[str], str]  # gives the answer as the command takes it, or raises LinsepError


def command(as_json: Json = False) -> None:
    """Train or load a threshold net and test it on file after file, by answering prompts.

    Enter takes the default in brackets. It ends by printing the commands that do the same.

    Example: linsep wizard
    """
    done: list[str] = []
    code = 0
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        try:
            _converse(done)
        except (EOFError, KeyboardInterrupt) as stop:
            code = 130 if isinstance(stop, KeyboardInterrupt) else 0 if done else 1
            print_line()
            print_line("Stopped." if done else "Stopped; nothing was written.")
    if as_json:
        print_json({"commands": done})
    elif done:
        for line in ("", "To do the same without the prompts:", *(f"  {line}" for line in done)):
            print_line(line)
    raise typer.Exit(code)


def _converse(done: list[str]) -> None:
    print_line("Enter takes the default in brackets; Ctrl-C leaves.")
    if (
        _ask("Train a new net, or load saved weights? (train/load)", "train", _one_of("train", "load"))
        == "load"
    ):
        inputs = [_ask("Weights file", "weights.json", _readable(load))]
    else:
        inputs = _train(done)
    model = load(inputs[0])

    def try_out(name: str) -> None:
        table = read_table(name)
        label_notes(model, table, evaluate(model, table))

    while test := _ask("Test file (Enter to finish)", "", _readable(try_out)):
        inputs.append(test)
        question = "Write each sample's outputs to (or none)"
        results = _ask(question, f"{Path(test).stem}-results.txt", _writable(inputs, optional=True))
        _run(["evaluate", inputs[0], test, *(["--out", results] if results else [])], done)


def _train(done: list[str]) -> list[str]:
    """Ask and train until it works. Returns the weights file, then the training file."""
    while True:
        data = _ask("Training file", "letters", _readable(read_table))
        start = _ask("Starting weights (zeros/random)", "zeros", _one_of("zeros", "random"))
        arguments = ["fit", data, "--textbook", "--test-size", "0", "--init", start]
        if start == "random":
            arguments += ["--seed", _ask("Seed", "0", _number("The seed", 0, 2**32 - 1, whole=True))]
        arguments += ["--max-iter", _ask("Most epochs", "1000", _number("Epochs", 1, 10**9, whole=True))]
        arguments += ["--eta0", _ask("Learning rate", "1", _number("The learning rate", above=True))]
        arguments += ["--theta", _ask("Threshold theta", "0", _number("Theta"))]
        change = _ask("Stop when no weight changes by this much (0: never)", "0", _number("The change"))
        if float(change):
            arguments += ["--min-change", change]
        arguments += _class_column(data)
        weights = _ask("Save the weights to", "weights.json", _writable([data]))
        if _run([*arguments, "--out", weights], done):
            return [weights, data]


def _class_column(data: str) -> list[str]:
    """A table with no obvious class column needs one more answer."""
    try:
        load_dataset(data)
    except LinsepError as error:
        if "--target" in str(error):
            print_line(str(error))
            return ["--target", _ask("Class column", "", lambda name: load_dataset(data, target=name).target)]
    return []


def _run(arguments: list[str], done: list[str]) -> bool:
    print_line()
    try:
        app, arguments = build_app(arguments)
        interrupted = app(arguments, prog_name="linsep", standalone_mode=False)
    except LinsepError as error:
        print_error(str(error))
        return False
    if interrupted:  # Typer turns Ctrl-C into an exit code
        raise KeyboardInterrupt
    done.append(shlex.join(["linsep", *arguments]))
    print_line()
    return True


def _ask(question: str, default: str, check: Check) -> str:
    while True:
        answer = (
            input(printable(f"{question} [{default}]: " if default else f"{question}: ")).strip() or default
        )
        try:
            return answer and check(answer)
        except LinsepError as error:
            print_error(str(error))


def _one_of(*choices: str) -> Check:
    def check(answer: str) -> str:
        for choice in choices:
            if choice.startswith(answer.lower()):
                return choice
        raise LinsepError(f"Answer {' or '.join(choices)}.")

    return check


def _number(
    name: str, low: float = 0, high: float = inf, *, above: bool = False, whole: bool = False
) -> Check:
    def check(answer: str) -> str:
        value: object = answer
        with suppress(ValueError):
            value = int(answer) if whole else float(answer)
        check_number(name, value, low, high, above=above, whole=whole)
        return str(value).removesuffix(".0")

    return check


def _file_name(answer: str) -> str:
    """What a shell would have made of the answer: a terminal quotes the files that are dropped on it."""
    if len(answer) > 2 and answer[0] == answer[-1] in "'\"":
        answer = answer[1:-1]
    if answer.startswith("~/"):
        return str(Path(answer).expanduser())
    return f"./{answer}" if answer.startswith("-") else answer


def _readable(read: Callable[[str], object]) -> Check:
    def check(answer: str) -> str:
        read(name := _file_name(answer))
        return name

    return check


def _writable(inputs: list[str], optional: bool = False) -> Check:
    def check(answer: str) -> str:
        if optional and answer.lower() in ("none", "no", "n"):
            return ""
        check_outputs([name := _file_name(answer)], inputs)
        if Path(name).is_file() and _ask(f"{name} exists. Replace it?", "no", _one_of("yes", "no")) == "no":
            raise LinsepError("Give another file name.")
        return name

    return check
