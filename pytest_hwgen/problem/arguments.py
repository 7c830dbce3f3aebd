"""Refuses arguments of `Problem` that are of the wrong kind, or contradict each other."""

import re
from collections.abc import Mapping, Sequence

from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.custom import Cocotb
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Metric

DESIGNS = ("baseline", *(metric.value for metric in Metric))
UNWRITTEN = "TODO: say what {} does, in each cycle and for each parameter"
_OF_THE_FILES = ("verilog_sources", "includes", "defines")


def check_bench(bench: object) -> ModelBench | Cocotb:
    if not isinstance(bench, ModelBench | Cocotb):
        raise InputError(f"`bench` is {bench!r}. Give a Combinational, Clocked, Stream or Cocotb.")
    return bench


def check_bench_of_function(bench: object) -> ModelBench | Cocotb:
    """The function is given the parameters, so it can't say what they or their module are."""
    for name in ("toplevel", "parameters", *_OF_THE_FILES) if isinstance(bench, Cocotb) else ():
        if getattr(bench, name):
            raise InputError(
                f"`bench` is a function, so its Cocotb can't take `{name}`. Give the Cocotb itself."
            )
    return check_bench(bench)


def check_shared(shared: Mapping[str, str], names: Sequence[str], origin: str) -> None:
    for metric, name in shared.items():
        if metric not in list(Metric) or name not in names:
            raise InputError(
                f"{origin}: shared maps {metric!r} to {name!r}. "
                f"Map area, delay or power to one of {', '.join(names)}."
            )


def check_arguments(
    spec: str, bench: object, parameters: object, folder: object, id: object, designs: object
) -> None:
    if todo := re.search(UNWRITTEN.format(r"\S+"), spec):
        raise InputError(f'The specification has yet to be written. Replace "{todo[0]}" in `spec`.')
    if parameters is None or not callable(bench):
        check_bench(bench)
    if isinstance(bench, Cocotb):
        if bench.parameters and parameters is not None:
            raise InputError("Both the Problem and its Cocotb have `parameters`. Keep one.")
        if designs is not None and any(getattr(bench, name) for name in _OF_THE_FILES):
            raise InputError(f"A Problem with `designs` takes none of {', '.join(_OF_THE_FILES)}.")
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
