"""Finds code that is no circuit in any simulator. It runs inside `process.call`."""

import itertools

from pyslang import Diags, analysis
from pyslang.ast import StatementBlockKind, StatementKind, SymbolKind

from pytest_hwgen.core.design import Design
from pytest_hwgen.verilog import slang
from pytest_hwgen.verilog.tree import every

_ILLEGAL = (
    Diags.AlwaysWithoutTimingControl,
    Diags.MixedVarAssigns,
    Diags.MultipleAlwaysAssigns,
    Diags.MultipleContAssigns,
)
_TESTBENCH_STATEMENTS = (
    StatementKind.EventTrigger,
    StatementKind.ProceduralAssign,
    StatementKind.Wait,
    StatementKind.WaitFork,
    StatementKind.WaitOrder,
)


def is_circuit(design: Design) -> bool:
    """False if a signal has two drivers, or a process never waits, waits part-way or forks."""
    compilation = slang.elaborate(design.source, design.top)
    compilation.getAllDiagnostics()  # elaborates everything, as the analysis requires
    top = compilation.getRoot().topInstances[0]
    heads = [block.body.kind for block in every(top, SymbolKind.ProceduralBlock)]
    if (
        every(top, *_TESTBENCH_STATEMENTS)
        or len(every(top, StatementKind.Timed)) > heads.count(StatementKind.Timed)
        or any(
            b.blockKind != StatementBlockKind.Sequential for b in every(top, StatementKind.Block)
        )
    ):
        return False
    compilation.freeze()
    manager = analysis.AnalysisManager()
    manager.analyze(compilation)
    # Two drivers of a net are legal, but where they conflict Verilator lets one win.
    for net in every(top, SymbolKind.Net):
        bounds = sorted(driver.bounds for driver in manager.getDrivers(net))
        if any(high >= low for (_, high), (low, _) in itertools.pairwise(bounds)):
            return False
    return not any(found.code in _ILLEGAL for found in manager.getDiagnostics())
