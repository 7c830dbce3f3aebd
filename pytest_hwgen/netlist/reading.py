"""The one way from a checked design into Yosys.

Synthesis, similarity, proofs and the netlist fallback each give `read` a recipe: a module-level
function that takes a `Yosys` and runs its own passes, in a limited child process.
"""

import contextlib
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from pytest_hwgen.core.design import KNOWN_GOOD, Design
from pytest_hwgen.netlist.aig import Refused
from pytest_hwgen.netlist.yosys import Yosys, YosysModule, apply
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache
from pytest_hwgen.system.process import Limits

T = TypeVar("T")

# Yosys unrolls a loop that ends on data until it crashes, which takes 25 s at the full limit.
_FEW_TURNS = "--unroll-limit 5000"
_ALL_TURNS = "--unroll-limit 100000"
_BOUNDS = (2, 4, 8, 16, 32, 64)  # the time that `proc` takes grows as the cube of this
_FAILURES = (process.Crashed, process.LimitExceeded)
_LIMITS = Limits(cpu_s=10)
_SELF_TEST = "proc; techmap; write_json out.json"  # `techmap` reads files that come with Yosys
_MISREAD = re.compile(r"\bref\b")
_ALWAYS_COMB = re.compile(r"(?<!\S)always_comb\b")
BOTH_EDGES = re.compile(r"\(\s*(pos|neg)edge\s+(\w+)\s*(?:or|,)\s*(?!\1)(?:pos|neg)edge\s+\2\s*\)")
# An assertion that must hold at all times, and not only at its process's clock edge.
_UNCLOCKED_ASSERTION = r"""
module \$check (A, EN, TRG, ARGS);
  parameter FLAVOR = "", FORMAT = "", PRIORITY = 0, ARGS_WIDTH = 0;
  parameter TRG_ENABLE = 0, TRG_WIDTH = 0, TRG_POLARITY = 0;
  input A, EN;
  input [TRG_WIDTH-1:0] TRG;
  input [ARGS_WIDTH-1:0] ARGS;
  \$assert unclocked (.A(A), .EN(EN));
endmodule
"""

_rewritten = Cache[Design | str]("rewritten", Design | str, ("netlist",))


def read(
    recipe: Callable[..., T],
    design: Design,
    *arguments: Any,
    limits: Limits,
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
    source = BOTH_EDGES.sub(r"(edge \2)", design.source)
    if not keep_feedback:
        source = _ALWAYS_COMB.sub("always @*", source)
    design = replace(design, source=source)
    options = "--keep-hierarchy " * keep_hierarchy
    if not _MISREAD.search(source):
        # Nearly every design needs no rewriting, and so no second tool.
        with contextlib.suppress(*_FAILURES, process.Killed):
            return _call(recipe, design, options + _FEW_TURNS, *arguments, limits=limits)
    design = remembered(_rewritten, design.key, lambda: _rewrite(design))
    return _run(recipe, design, options + _ALL_TURNS, *arguments, limits=limits)


def in_empty_yosys(recipe: Callable[..., T], *arguments: Any, limits: Limits) -> T:
    """As `read`, for a recipe that loads a netlist itself."""
    return _run(recipe, None, "", *arguments, limits=limits)


def remembered(cache: Cache[T | str], key: object, compute: Callable[[], T]) -> T:
    """`cache.fetch`, which also caches refusals and exceeded limits, raised as `Refused`."""

    def attempt() -> T | str:
        try:
            return compute()
        except Refused as refusal:
            return str(refusal)
        except process.LimitExceeded as limit:
            return f"it ran into the {limit}"

    result = cache.fetch(key, attempt)
    if isinstance(result, str):
        raise Refused(result)
    return result


def in_slang(function: Callable[..., T], design: Design, *rest: Any, limits: Limits) -> T:
    """`function(design, *rest)` in a limited child process. Raises as `read` does."""
    try:
        return process.confirmed(
            lambda: process.call(function, design, *rest, limits=limits),
            lambda: process.call(function, KNOWN_GOOD, *rest, limits=limits),
            _FAILURES,
        )
    except process.Crashed as error:
        raise Refused("slang crashes on it") from error


def _rewrite(design: Design) -> Design:
    """A loop that ends on data gets the first of `_BOUNDS` that it provably never exceeds."""
    from pytest_hwgen.netlist.rewriting import cut_short, rewritten  # imports pyslang

    def cut(turns: int, at_cut: str = "") -> Design:
        return in_slang(cut_short, design, turns, at_cut, limits=_LIMITS)

    design = in_slang(rewritten, design, limits=_LIMITS)
    if cut(0).source == design.source:
        return design
    with contextlib.suppress(Refused, process.LimitExceeded):
        _run(Yosys.run, design, _FEW_TURNS, "", limits=_LIMITS)  # Yosys sees each loop end
        return design
    with contextlib.suppress(process.LimitExceeded):
        for turns in _BOUNDS:
            try:
                if _run(_assertions_hold, cut(turns, "assert (0);"), _ALL_TURNS, limits=_LIMITS):
                    return cut(turns)
            except Refused:  # a low bound can cut a constant function short
                if turns == _BOUNDS[-1]:
                    raise
    raise Refused(
        f"it has a loop that ends on data, and is not proved to end within {_BOUNDS[-1]} turns. "
        "Give the loop a constant bound"
    )


def _assertions_hold(yosys: Yosys) -> bool:
    """For every input, and every value of the flops, latches and memories."""
    Path("check.v").write_text(_UNCLOCKED_ASSERTION, encoding="utf-8")
    yosys.run(
        "proc; techmap -map check.v t:$check; delete -output; opt_expr; opt_clean; scc -expect 0\n"
        "tee -q -o sat.log sat -ignore_unknown_cells -prove-asserts"
    )
    return "SUCCESS" in Path("sat.log").read_text(encoding="utf-8")


def _call(
    recipe: Callable[..., T], design: Design | None, options: str, *rest: Any, limits: Limits
) -> T:
    result: T = process.call(apply, recipe, design, options, YosysModule(), *rest, limits=limits)
    return result


def _run(
    recipe: Callable[..., T], design: Design | None, options: str, *rest: Any, limits: Limits
) -> T:
    """`_call`, with a crash that the design causes raised as `Refused`."""
    try:
        return process.confirmed(
            lambda: _call(recipe, design, options, *rest, limits=limits),
            lambda: _call(Yosys.run, KNOWN_GOOD, "", _SELF_TEST, limits=limits),
            _FAILURES,
        )
    except process.Crashed as error:
        raise Refused(_complaint(str(error), design)) from error


def _complaint(output: str, design: Design | None) -> str:
    found = re.search(r"(?:design.sv:(\d+): )?(?:error|ERROR): (.*)", output)
    if found is None:
        return "Yosys crashes on it"
    said = f"Yosys says: {found[2].rstrip('.')}"
    if design and found[1] and said.endswith("unsupported language feature"):
        said += f" in `{design.source.splitlines()[int(found[1]) - 1].strip()[:100]}`"
    return said
