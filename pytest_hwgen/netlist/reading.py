"""The one way from a checked design into Yosys.

Synthesis, similarity, proofs and the netlist fallback each give `read` a recipe: a module-level
function that takes a `Yosys` and runs its own passes, in a limited child process.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from pytest_hwgen.core.design import Design
from pytest_hwgen.netlist.aig import Refused
from pytest_hwgen.system import process

T = TypeVar("T")

_FAILURES = (process.Crashed, process.LimitExceeded)
KNOWN_GOOD = Design("m", "module m(input a, output y); assign y = !a; endmodule", ())
_SELF_TEST = "proc; techmap; write_json out.json"  # `techmap` reads files that come with Yosys
_REWRITING_LIMITS = process.Limits(cpu_s=10, memory_mb=1024)
_ALWAYS_COMB = re.compile(r"(?<!\S)always_comb\b")
_BOTH_EDGES = re.compile(r"\(\s*(pos|neg)edge\s+(\w+)\s*(?:or|,)\s*(?!\1)(?:pos|neg)edge\s+\2\s*\)")


def read(
    recipe: Callable[..., T],
    design: Design,
    *arguments: Any,
    limits: process.Limits,
    keep_hierarchy: bool = False,
    keep_feedback: bool = False,
) -> T:
    """Has Yosys read the design, and returns `recipe(yosys, *arguments)`.

    The recipe gets one flat module, unless `keep_hierarchy` is set, and has yet to run `proc`. A
    variable that an `always_comb` can leave unset holds its value, as in simulation: in a latch or,
    with `keep_feedback`, through a multiplexer that feeds it back.

    Raises `Refused` or `LimitExceeded` if the design is the cause, and another `HarnessError` if a
    tool or the machine is.
    """
    # Yosys takes the second edge for a reset, unless both are written as `edge clk`.
    source = _BOTH_EDGES.sub(r"(edge \2)", design.source)
    if not keep_feedback:
        source = _ALWAYS_COMB.sub("always @*", source)
    design = replace(design, source=source)
    if "initial" in source:
        design = _rewritten(design)
    options = "--unroll-limit 100000" + " --keep-hierarchy" * keep_hierarchy
    return _run(recipe, design, options, arguments, limits)


def in_empty_yosys(recipe: Callable[..., T], *arguments: Any, limits: process.Limits) -> T:
    """As `read`, for a recipe that loads a netlist itself."""
    return _run(recipe, None, "", arguments, limits)


def _rewritten(design: Design) -> Design:
    from pytest_hwgen.netlist.rewriting import rewritten  # imports pyslang

    def attempt(subject: Design) -> Design:
        return process.call(rewritten, subject, limits=_REWRITING_LIMITS)

    try:
        return process.confirmed(lambda: attempt(design), lambda: attempt(KNOWN_GOOD), _FAILURES)
    except process.Crashed as error:
        raise Refused("slang crashes on it") from error


def _run(
    recipe: Callable[..., T],
    design: Design | None,
    options: str,
    arguments: tuple[Any, ...],
    limits: process.Limits,
) -> T:
    from pytest_hwgen.netlist.yosys import Yosys, apply  # imports pyosys

    try:
        result: T = process.confirmed(
            lambda: process.call(apply, recipe, design, options, *arguments, limits=limits),
            lambda: process.call(apply, Yosys.run, KNOWN_GOOD, "", _SELF_TEST, limits=limits),
            _FAILURES,
        )
    except process.Crashed as error:
        complaint = re.search(r"(?:error|ERROR): (.*)", str(error))
        reason = f"Yosys says: {complaint[1].rstrip('.')}" if complaint else "Yosys crashes on it"
        raise Refused(reason) from error
    return result
