"""Lets a public suite's tests run under today's cocotb, and draw the same numbers every time.

Each addition is something that cocotb allowed before 2.0. It changes the process for good.
"""

import importlib
import random
import sys
import time
from collections.abc import Collection, Iterable
from types import ModuleType
from typing import Any

_A_DAY_S = 86_400


def ignore_clock_seeds() -> None:
    """`random.seed()` and `random.seed(time.time())` leave the generator as it is."""
    seed = random.seed

    def steady(a: Any = None, version: int = 2) -> None:
        now = time.time()
        is_time = isinstance(a, int | float) and any(
            (now - _A_DAY_S) * unit < a < (now + _A_DAY_S) * unit for unit in (1, 1e3, 1e6, 1e9)
        )
        if not (a is None or is_time):
            seed(a, version)

    random.seed = steady


def restore(inputs: Collection[str]) -> None:
    """Inside a simulation. `inputs` names the top module's input ports."""
    import cocotb
    import cocotb.result
    import cocotb.utils
    from cocotb.handle import SimHandleBase
    from cocotb.triggers import ReadOnly, current_gpi_trigger
    from cocotb.types import Logic, LogicArray

    # Tests find the inputs by this type, to set them to 0.
    top: Any = cocotb.top
    for name in inputs:
        if hasattr(type(port := top._get(name)), "is_const"):
            port._type = "GPI_NET"
    # One bit used to be read as an array of one.
    for name in ("integer", "signed_integer", "binstr", "to_unsigned", "to_signed"):
        setattr(Logic, name, property(lambda bit, name=name: getattr(LogicArray([bit]), name)))  # type: ignore[misc]
    vars(cocotb).update(coroutine=lambda function: function, fork=cocotb.start_soon)
    vars(cocotb.result).update(TestFailure=AssertionError, TestSuccess=_success)
    SimHandleBase.log = property(lambda handle: handle._log)  # type: ignore[attr-defined]
    _add_module("cocotb.binary", BinaryValue=LogicArray)
    _add_module("cocotb.sim_time_utils", **vars(cocotb.utils))
    _add_module("cocotb.runner", get_runner=None)  # a test may import its runner's file

    wait = ReadOnly.__await__

    def unless_there(trigger: ReadOnly) -> Any:
        return iter(()) if isinstance(current_gpi_trigger(), ReadOnly) else wait(trigger)

    ReadOnly.__await__ = unless_there  # type: ignore[method-assign, assignment]


def import_tests(modules: Iterable[str]) -> None:
    """Keeps a test whose name a later function takes, which cocotb 2 would silently drop."""
    import cocotb

    made: list[tuple[Any, object]] = []
    decorator = cocotb.test

    def noting(function: Any = None, **options: Any) -> Any:
        if function is None:
            return lambda function: noting(function, **options)
        made.append((function, decorator(**options)(function)))
        return made[-1][1]

    vars(cocotb).update(test=noting)
    for module in map(importlib.import_module, modules):
        names = vars(module)
        own = [(f.__name__, test) for f, test in made if f.__module__ == module.__name__]
        if any(names.get(name) is not test for name, test in own):
            for number, (name, test) in enumerate(own):  # cocotb runs them in this order
                held = [key for key, value in names.items() if value is test]
                for key in held:
                    del names[key]
                names[held[0] if held else f"{name}_{number}"] = test


def _add_module(name: str, **contents: object) -> None:
    sys.modules[name] = ModuleType(name)
    vars(sys.modules[name]).update(contents)


def _success(*_: object) -> None:
    import cocotb

    cocotb.pass_test()
