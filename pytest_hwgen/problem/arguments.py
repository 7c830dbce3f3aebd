"""Refuses arguments of `Problem` that are of the wrong kind, or contradict each other."""

import re
from collections.abc import Mapping

from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.custom import Cocotb
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Metric

DESIGNS = ("baseline", *(metric.value for metric in Metric))


def check_bench(bench: object) -> ModelBench | Cocotb:
    if not isinstance(bench, ModelBench | Cocotb):
        raise InputError(f"`bench` is {bench!r}. Give a Combinational, Clocked, Stream or Cocotb.")
    return bench


def check_arguments(folder: object, id: object, designs: object) -> None:
    if id is not None and not (isinstance(id, str) and re.fullmatch(r"\w[\w.+-]*", id)):
        raise InputError(f"{id!r} can't be a problem's id. Use letters, digits, _, ., + and -.")
    if designs is None:
        return
    if folder or not id:
        raise InputError("A Problem with `designs` needs an `id`, and takes no `folder`.")
    if not (
        isinstance(designs, Mapping)
        and "baseline" in designs
        and all(name in DESIGNS and isinstance(text, str) for name, text in designs.items())
    ):
        raise InputError(
            f"{id}: `designs` must map baseline, and any of area, delay and power, to Verilog text."
        )
