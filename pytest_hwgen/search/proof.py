"""Asks ABC whether some signals of a machine can ever be high."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from pytest_hwgen.netlist import abc
from pytest_hwgen.netlist.aig import FALSE
from pytest_hwgen.search.logic import Logic, Machine
from pytest_hwgen.system import process

_FAILURES = (process.Crashed, process.LimitExceeded)
_LIMITS = process.Limits(cpu_s=30)  # far more than the budgets of `attempt` can use
_MAX_GATES = 12_000
_CYCLES = 4
_BUDGET = f"-F {_CYCLES} -C 1000"
# Merges equal signals, tries the first cycles, and then tries induction over as many.
# These commands need a register, and the merging may have removed the last.
_QUICK = f"addflop; scorr -C 30; addflop; bmc3 {_BUDGET}; write_cex -a cex; ind {_BUDGET}"
_MAX_MERGED_GATES = 60_000
_MAX_EXPLORED_REGISTERS = 64
_COMBINATIONAL = "&get; &fraig -x -C 200; &put; dsat -C 5000"
_EXPLORE = "addflop; scorr -C 30; addflop; reach -B 20000 -F 1100"
# ABC words its verdict one way with registers, and another without.
_PROVED = re.compile("Networks are equivalent|UNSATISFIABLE|Property proved")
_VERDICT = re.compile(
    "Networks are|SATISFIABLE|asserted|UNDECIDED|reachab|BDD|Verified|Property proved",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ProofResult:
    proved: bool
    counterexample: tuple[int, ...] = ()
    """The input word of each cycle, up to one in which a signal is high."""


def attempt(machine: Machine, signals: list[str]) -> ProofResult:
    """A small effort. It is budgeted in conflicts, so its result is the same on every machine."""
    return _prove(_quickly, machine, signals, _MAX_GATES)


def holds(machine: Machine, signals: list[str]) -> bool:
    """As `attempt`, and for a small machine a visit to every state. It seeks no counterexample."""
    return _prove(_by_any_means, machine, signals, _MAX_MERGED_GATES).proved


def insist(machine: Machine, signals: list[str]) -> bool:
    """All of ABC's engines, until the CPU limit. No verdict on an answer may rest on this."""
    return _prove(_thoroughly, machine, signals, machine.size).proved


def _prove(
    prover: Callable[[Machine], ProofResult], machine: Machine, signals: list[str], max_gates: int
) -> ProofResult:
    logic = Logic(machine.inputs)
    outputs = logic.run(machine, logic.inputs)
    failure = logic.any(*(outputs[name][0] for name in signals))
    question = logic.finish({"failure": [failure]})
    if failure == FALSE or len(question.gates) > max_gates:
        return ProofResult(failure == FALSE)
    known_good = Logic(1).finish({"failure": [FALSE]})
    try:
        return process.confirmed(lambda: prover(question), lambda: prover(known_good), _FAILURES)
    except _FAILURES:
        return ProofResult(False)


def _quickly(machine: Machine) -> ProofResult:
    output, cycles = _run(machine, _QUICK)
    if cycles:
        return ProofResult(False, tuple(int(bits[::-1] or "0", 2) for bits in cycles))
    base_case = f"No output asserted in {_CYCLES} frames" in output
    inductive = base_case and bool(_PROVED.search(output))
    return ProofResult(inductive or "Explored all reachable states" in output)


def _by_any_means(machine: Machine) -> ProofResult:
    if not machine.next_state:
        return ProofResult(bool(_PROVED.search(_run(machine, _COMBINATIONAL)[0])))
    if len(machine.next_state) <= _MAX_EXPLORED_REGISTERS:
        output = _run(machine, _EXPLORE)[0]
        if "proved unreachable" in output or "asserted" in output:
            return ProofResult("proved unreachable" in output)
    return _quickly(machine)


def _thoroughly(machine: Machine) -> ProofResult:
    # `dprove` can spend all its time before it comes to PDR, which settles small machines at once.
    output = _run(machine, "addflop; scorr; addflop; pdr -T 3")[0]
    if "UNDECIDED" in output:
        output = _run(machine, "addflop; scorr; addflop; dprove")[0]
    return ProofResult(bool(_PROVED.search(output)))


def _run(machine: Machine, commands: str) -> tuple[str, list[str]]:
    """ABC's output, and the input bits in each cycle of the counterexample that it wrote."""
    with process.scratch() as folder:
        (folder / "design.aig").write_bytes(_aiger(machine))
        (folder / "cex").touch()
        finished = abc.run(f"read design.aig; {commands}", folder, _LIMITS)
        if finished.code != 0 or not _VERDICT.search(finished.output):
            raise process.Crashed(f"ABC ended without a result: {finished.output[-500:].strip()}")
        return finished.output, (folder / "cex").read_text(encoding="utf-8").splitlines()[1:-1]


def _aiger(machine: Machine) -> bytes:
    """The binary AIGER format, with one output."""
    [[output]] = machine.outputs.values()
    counts = machine.size - 1, machine.inputs, len(machine.next_state), 1, len(machine.gates)
    lines = ["aig " + " ".join(map(str, counts)), *map(str, machine.next_state), str(output), ""]
    data = bytearray("\n".join(lines).encode())
    for node, gate in enumerate(machine.gates, machine.first_gate):
        for delta in (2 * node - max(gate), max(gate) - min(gate)):
            while delta > 127:
                data.append(delta & 127 | 128)
                delta >>= 7
            data.append(delta)
    return bytes(data)
