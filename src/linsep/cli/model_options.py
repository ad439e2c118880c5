"""The options that choose and set a learner. They mean the same in every command."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal

import typer

from linsep.base.errors import LinsepError
from linsep.cli.common_options import Json as Json
from linsep.cli.groups import OptionGroup
from linsep.learn.discriminant.settings import DiscriminantSettings
from linsep.learn.logistic.settings import LogisticCVSettings, LogisticSettings
from linsep.learn.perceptron.settings import TEXTBOOK, PerceptronSettings
from linsep.learn.train import Settings
from linsep.studies.training import Recipe

Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Fixes the split and every shuffle.")]
TestSize = Annotated[float, typer.Option(help="The share of rows held out to test; 0 trains on every row.")]


def _number(name: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise LinsepError(f"{flag_name(name)} takes a number, not {text!r}.") from None


def flag_name(name: str) -> str:
    return "--" + name.replace("_", "-")


def _value(name: str, given: Any) -> Any:
    """The setting that a flag's text stands for."""
    if name == "Cs":
        return tuple(_number(name, part) for part in given.split(","))
    if isinstance(given, str) and given.lower() == "none":
        return None
    return _number(name, given) if name == "tol" or (name == "shrinkage" and given != "auto") else given


class _Flags(OptionGroup):
    def given(self) -> dict[str, Any]:
        """The settings that were named on the command line."""
        return {name: _value(name, value) for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class PerceptronFlags(_Flags):
    textbook: Annotated[
        bool | None,
        typer.Option(
            "--textbook",
            help="The perceptron of the books: raw columns, rows in order, the last weights, "
            "no plateau stop, one against the rest.",
        ),
    ] = None
    rule: Annotated[
        Literal["margin", "step", "sign", "batch"] | None,
        typer.Option(help="Perceptron: the update rule.  [default: margin]"),
    ] = None
    theta: Annotated[
        float | None, typer.Option(help="Perceptron: the margin rule's threshold.  [default: 0]")
    ] = None
    eta0: Annotated[
        float | None, typer.Option(help="The learning rate of the perceptron [1], or of gd and adam [0.1].")
    ] = None
    init: Annotated[
        Literal["zeros", "ones", "random"] | None,
        typer.Option(help="Perceptron: the starting weights.  [default: zeros]"),
    ] = None
    keep: Annotated[
        Literal["last", "average", "pocket", "best"] | None,
        typer.Option(help="Perceptron: which weights to return.  [default: best]"),
    ] = None
    multiclass: Annotated[
        Literal["joint", "ovr"] | None,
        typer.Option(help="One argmax model, or each class against the rest.  [default: joint]"),
    ] = None
    standardize: Annotated[
        bool | None, typer.Option(help="Learn on rescaled columns, so units do not matter.  [default: on]")
    ] = None
    shuffle: Annotated[
        bool | None, typer.Option(help="Perceptron: a new row order in each epoch.  [default: on]")
    ] = None
    max_iter: Annotated[int | None, typer.Option(help="The most epochs or steps.  [default: 1000]")] = None
    tol: Annotated[
        str | None,
        typer.Option(
            metavar="NUMBER", help="The stopping tolerance; none turns a perceptron's plateau stop off."
        ),
    ] = None
    n_iter_no_change: Annotated[
        int | None, typer.Option(help="Perceptron: the epochs without gain that make a plateau.")
    ] = None
    min_change: Annotated[
        float | None, typer.Option(help="Perceptron: stop when no weight changed this much in an epoch.")
    ] = None
    fit_intercept: Annotated[bool | None, typer.Option(help="Learn a bias.  [default: on]")] = None
    penalty: Annotated[
        Literal["none", "l2", "l1", "elasticnet"] | None,
        typer.Option(help="Perceptron: the penalty on the weights.  [default: none]"),
    ] = None
    alpha: Annotated[float | None, typer.Option(help="Perceptron: the penalty's strength.")] = None
    l1_ratio: Annotated[
        float | None, typer.Option(help="The share of L1 in a logistic or elasticnet penalty.")
    ] = None
    early_stopping: Annotated[
        bool | None,
        typer.Option("--early-stopping", help="Perceptron: stop when validation rows stop improving."),
    ] = None
    validation_fraction: Annotated[
        float | None, typer.Option(help="Perceptron: the share of rows that --early-stopping watches.")
    ] = None

    def settings(self, seed: int, **defaults: Any) -> PerceptronSettings:
        """A flag overrules --textbook, which overrules the command's `defaults`."""
        given = self.given()
        textbook = TEXTBOOK if given.pop("textbook", False) else {}
        return PerceptronSettings(**{**defaults, **textbook, **given, "seed": seed})


@dataclass(frozen=True)
class _OtherFlags(_Flags):
    C: Annotated[
        float | None,
        typer.Option(
            "--C", "--c", "-C", help="Logistic: larger is a weaker penalty; inf is none.  [default: 1]"
        ),
    ] = None
    solver: Annotated[
        Literal["auto", "gd", "adam"] | None, typer.Option(help="Logistic: the solver.  [default: auto]")
    ] = None
    firth: Annotated[
        bool | None, typer.Option("--firth", help="Logistic: finite weights even where classes separate.")
    ] = None
    cv: Annotated[int | None, typer.Option(help="Logistic: pick C by cross-validation on so many folds.")] = (
        None
    )
    Cs: Annotated[
        str | None,
        typer.Option("--Cs", "--cs", metavar="C,C…", help="Logistic: the values of C to pick from."),
    ] = None
    scoring: Annotated[
        Literal["neg_log_loss", "accuracy", "balanced_accuracy"] | None,
        typer.Option(help="Logistic: the score by which C is picked."),
    ] = None
    shrinkage: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="Discriminant: from 0 to 1.  [default: auto]")
    ] = None


# In the order in which they are tried when flags are given without --model.
_LEARNERS = (PerceptronSettings, LogisticSettings, LogisticCVSettings, DiscriminantSettings)


def _accepted(learner: Any) -> set[str]:
    return {field.name for field in fields(learner)} | (
        {"textbook"} if learner is PerceptronSettings else set()
    )


@dataclass(frozen=True, kw_only=True)
class ModelOptions(OptionGroup):
    model: Annotated[
        Literal["auto", "perceptron", "logistic", "discriminant"] | None,
        typer.Option(
            help="The learner; auto picks one by cross-validation. A learner's flag picks that learner.  "
            "[default: auto]"
        ),
    ] = None
    log: Annotated[bool, typer.Option("--log", help="Take logarithms of the positive columns.")] = False
    degree: Annotated[int, typer.Option(min=1, max=2, help="2 adds squares and products of columns.")] = 1
    class_weight: Annotated[
        Literal["balanced"] | None, typer.Option(help="Make every class count the same, however rare.")
    ] = None
    perceptron: PerceptronFlags
    others: _OtherFlags

    def recipe(self, seed: int) -> Recipe | None:
        """What to train, or None where cross-validation is to choose."""
        given = self.perceptron.given() | self.others.given()
        if not given and self.model in (None, "auto"):
            return None
        return Recipe(self._settings(given, seed), self.log, self.degree, self.class_weight)

    def _settings(self, given: dict[str, Any], seed: int) -> Settings:
        learner = self._learner(given)
        if learner is PerceptronSettings:
            return self.perceptron.settings(seed)
        if learner is DiscriminantSettings:
            return DiscriminantSettings(**given)
        # A penalty on raw weights would depend on the file's units.
        return learner(**{"standardize": True, **given, "seed": seed})

    def _learner(self, given: dict[str, Any]) -> Any:
        named = [learner for learner in _LEARNERS if self.model in (None, learner.kind)]
        able = [learner for learner in named if given.keys() <= _accepted(learner)]
        if "l1_ratio" in given and "penalty" not in given:
            # A perceptron reads it only with its own --penalty.
            able.sort(key=lambda learner: learner is PerceptronSettings)
        if able:
            return able[0]
        foreign = [name for name in given if not any(name in _accepted(learner) for learner in named)]
        if foreign:
            owner = next(learner.kind for learner in _LEARNERS if foreign[0] in _accepted(learner))
            raise LinsepError(
                f"{flag_name(foreign[0])} does not apply to --model {self.model}; "
                f"leave it out, or use --model {owner}."
            )
        raise LinsepError(
            f"No learner takes all of {', '.join(map(flag_name, given))}; --help says whose each one is."
        )
