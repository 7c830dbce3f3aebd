"""Lets a public suite's tests run under today's cocotb, and draw the same numbers every time.

Each addition is a name that cocotb had before 2.0. It changes the process for good.
"""

import random
import sys
import time
from collections.abc import Collection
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
    from cocotb.handle import SimHandleBase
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
    binary = sys.modules["cocotb.binary"] = ModuleType("cocotb.binary")
    vars(binary).update(BinaryValue=LogicArray)


def _success(*_: object) -> None:
    import cocotb

    cocotb.pass_test()
