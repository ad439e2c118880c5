"""The `linsep` command: picks the subcommand, and turns a user's mistake into a sentence and exit code 2."""

import atexit
import gc
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from linsep import __version__
from linsep.base.errors import LinsepError
from linsep.base.progress import set_reporter
from linsep.cli.groups import with_option_groups
from linsep.present.terminal import TerminalReporter, print_error

# The command NAME is the function `command` of linsep.cli.NAME.
COMMANDS = {
    "report": "Write one page: the verdict, the best linear rule and its accuracy.",
    "fit": "Train a classifier, score it on held-out rows, and save it.",
    "predict": "Give the class of each row of a file.",
    "evaluate": "Score a saved model on labelled files.",
    "export": "Write a model's rule as a formula, SQL, Excel, Python or ONNX.",
    "inspect": "Show how a file is read.",
    "separable": "Prove whether a linear rule can tell the classes apart.",
    "pairs": "Train a perceptron on every class pair and feature pair.",
    "plot": "Draw a classifier's boundary.",
    "sweep": "Try every combination of settings.",
    "trace": "Print a perceptron's steps, as a student works them by hand.",
    "noise": "Write noisy copies of a pattern file.",
    "wizard": "Train and test a threshold net by answering prompts.",
}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"linsep {__version__}")
        raise typer.Exit


def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Can a linear rule tell these classes apart, which rule, and how well?

    Start with: linsep report iris
    """


def build_app(arguments: list[str]) -> tuple[typer.Typer, list[str]]:
    """Only the command that `arguments` names is imported; the others are listed by their summaries.

    Also returns the arguments, as that command's `respell` has them if it has one.
    """
    app = typer.Typer(
        add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback()(_overview)
    named = next((word for word in arguments if not word.startswith("-")), None)
    for name, summary in COMMANDS.items():
        add = app.command(name, short_help=summary)
        if name == named:
            module = import_module(f"linsep.cli.{name}")
            add(with_option_groups(module.command))
            arguments = getattr(module, "respell", list)(arguments)
        else:
            add(lambda: None)
    return app, arguments


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
        # Imports make many objects and little garbage: collecting then, and at exit, slows a short run.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    set_reporter(TerminalReporter())
    try:
        app, arguments = build_app(arguments)
        # Importing Polars makes a blocked read deaf to Ctrl-C.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        app(arguments, prog_name="linsep")
    except LinsepError as error:
        print_error(str(error))
        sys.exit(2)
    finally:
        set_reporter(None)
