"""Lets commands share options: a parameter whose type is an `OptionGroup` stands for all its fields."""

import functools
import inspect
from collections.abc import Callable
from typing import Any


class OptionGroup:
    """Base of a dataclass whose fields are annotated with `typer.Option`."""


def _is_group(parameter: inspect.Parameter) -> bool:
    return isinstance(parameter.annotation, type) and issubclass(parameter.annotation, OptionGroup)


def _flatten(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return [
        flat.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for parameter in inspect.signature(function).parameters.values()
        for flat in (_flatten(parameter.annotation) if _is_group(parameter) else [parameter])
    ]


def _call(function: Callable[..., Any], values: dict[str, Any]) -> Any:
    return function(
        **{
            name: _call(parameter.annotation, values) if _is_group(parameter) else values[name]
            for name, parameter in inspect.signature(function).parameters.items()
        }
    )


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """`command` with its groups spread into single options, as Typer needs them."""

    @functools.wraps(command)
    def run(**values: Any) -> None:
        _call(command, values)

    parameters = _flatten(command)
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
