"""hwgen doctor"""

import argparse
import json
from collections.abc import Callable

from pytest_hwgen import similarity, synthesis, verilog
from pytest_hwgen.benches.combinational import Combinational
from pytest_hwgen.core.errors import HarnessError, HwgenError
from pytest_hwgen.core.verdict import Evidence, Status, Verdict
from pytest_hwgen.judge import deep, tools
from pytest_hwgen.models import local
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.simulation import batch, failure, verilator
from pytest_hwgen.suites import builtin
from pytest_hwgen.system import cache, process

_ADDER = "module adder(input [3:0] a, b, output [4:0] y); assign y = a + b; endmodule"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    checks: dict[str, Callable[[], str]] = {
        "tools": lambda: ", ".join(
            f"{name} {version}" for name, version in tools.versions().items()
        ),
        "simulation": _simulation,
        "verilator": _verilator,
        "search": _search,
        "synthesis": _synthesis,
        "similarity": _similarity,
        "problems": lambda: f"{len(builtin.problems())} built in",
        "sandbox": _sandbox,
        "hf: models": _transformers,
        "cache": _cache,
    }
    findings = []
    for name, check in checks.items():
        try:
            ok, detail = True, check()
        except HwgenError as error:
            ok, detail = False, str(error)
        findings.append({"check": name, "ok": ok, "detail": detail})
        if not arguments.json:
            print(f"{'ok' if ok else 'FAILED':<7}{name:<12}{detail}", flush=True)
    if arguments.json:
        print(json.dumps(findings, indent=1))
    return 0 if all(finding["ok"] for finding in findings) else 1


def _simulation() -> str:
    right, wrong = (verilog.read_design(_ADDER.replace("+", sign)) for sign in "+-")
    script = Combinational(lambda a, b: a + b).script(right.ports)
    outcomes = batch.simulate(script, [right, wrong], record=False, waves=None)
    if [outcome.verdict.passed for outcome in outcomes] != [True, False]:
        raise HarnessError(f"an adder and a subtractor got {[o.verdict for o in outcomes]}")
    return "an adder passes, and a broken one fails"


def _search() -> str:
    """With too many inputs to try them all, so that both numba's stepper and ABC run."""
    source = "module mix(input [15:0] a, b, output [15:0] y); assign y = a ^ b; endmodule"
    bench = Combinational(lambda a, b: a ^ b, vectors=20)
    problem = Problem("`y` is `a` XOR `b`.", bench, id="mix", designs={"baseline": source})
    bodies = ("(a + b) - ((a & b) << 1)", "{a, b} == 32'h5a17c3e9 ? 16'd0 : a ^ b")
    designs = [verilog.read_design(source.replace("a ^ b", body)) for body in bodies]
    try:
        from pysat.solvers import Glucose42

        with Glucose42(bootstrap_with=[[1], [-1, 2], [-2]]) as solver:
            if solver.solve():
                raise HarnessError("python-sat satisfies a contradiction. Install it again.")
        right, wrong = (deep.examine(problem, d, Verdict(Status.PASS), 0).verdict for d in designs)
    except ImportError as error:
        raise HarnessError(f"{error}. Install pytest-hwgen again with pip.") from error
    if (right.evidence, wrong.status) != (Evidence.PROVED, Status.MISMATCH):
        raise HarnessError(f"a right and a wrong design got {[right, wrong]}")
    return "a right design is proved, and one that is wrong for 1 input in 2^32 is caught"


def _verilator() -> str:
    try:
        version = verilator.version()
    except verilator.VerilatorMissing as missing:
        return f"not available, so the rare answer that only it can run is an `error`. {missing}"
    try:
        batch.self_test(use_verilator=True, run=True)
    except failure.FAILURES as error:
        raise HarnessError(f"{version} fails on an inverter: {error}") from error
    return f"{version} runs the answers that Icarus and Yosys can't"


def _cache() -> str:
    cache.Cache[bool]("doctor", bool, ()).put("writable", True)
    return f"{cache.folder()} (see `hwgen cache`)"


def _synthesis() -> str:
    library = synthesis.load_library()
    measured = synthesis.measure(verilog.read_design(_ADDER), None, library)
    if measured.reason:
        raise HarnessError(measured.reason)
    return f"the adder takes {measured.area:.1f} µm² in {library.name}"


def _similarity() -> str:
    scorer = similarity.load()
    graphs = (scorer.graph(verilog.read_design(_ADDER.replace("+", sign))) for sign in "+*")
    return f"{scorer.name} scores the adder {scorer.compare(*graphs):.2f} against a multiplier"


def _sandbox() -> str:
    if process.sandboxed():
        return "tools run inside bubblewrap"
    return "limits only. Where user namespaces are allowed, installing bubblewrap adds a sandbox."


def _transformers() -> str:
    if local.installed():
        return "torch and transformers are installed"
    return f"not available. They need `{local.INSTALL}`."
