"""The sets of parameter values at which a problem is judged."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any

from pytest_hwgen.core.design import Header, Parameters
from pytest_hwgen.core.errors import HarnessError, InputError

ParameterSet = Mapping[str, int | str]


def sets_of(given: ParameterSet | Sequence[ParameterSet]) -> list[ParameterSet]:
    """The `parameters` argument of a `Problem`, as a list."""
    sets = [given] if isinstance(given, Mapping) else given
    if not (
        isinstance(sets, Sequence)
        and sets
        and all(isinstance(each, Mapping) for each in sets)
        and all(isinstance(value, Integral | str) for each in sets for value in each.values())
    ):
        raise InputError(
            f"`parameters` is {given!r}. Give a list of dicts from name to a whole number or "
            'Verilog text, such as [{"WIDTH": 8}, {"WIDTH": 5}].'
        )
    return [dict(each) for each in sets]


def as_verilog(values: ParameterSet) -> Parameters:
    return tuple((name, _literal(value)) for name, value in values.items())


def _literal(value: int | str) -> str:
    if isinstance(value, str):
        return value
    number = int(value)
    if -(2**31) <= number < 2**31:
        return str(number)
    return (
        f"{number.bit_length()}'h{number:x}"
        if number > 0
        else f"-{number.bit_length() + 1}'sd{-number}"
    )


def bench_at(function: Callable[..., Any], header: Header, id: str) -> Any:
    """What the function returns for the values of the parameters that it names."""
    arguments = inspect.signature(function).parameters
    takes_all = any(each.kind is each.VAR_KEYWORD for each in arguments.values())
    values = {name: v for name, v in header.values.items() if takes_all or name in arguments}
    try:
        return function(**values)
    except Exception as error:
        raise HarnessError(
            f"{id}: `bench` raised {error!r}. It must take parameters by name "
            f"({', '.join(header.values)}), and return a bench."
        ) from error
