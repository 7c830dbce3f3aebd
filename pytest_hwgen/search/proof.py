"""Asks ABC whether a signal can ever be high. Every budget is in conflicts, not in seconds."""

from dataclasses import dataclass

from pytest_hwgen.netlist import abc
from pytest_hwgen.netlist.aig import FALSE
from pytest_hwgen.search.logic import Logic, Machine
from pytest_hwgen.system import process

_LIMITS = process.Limits(cpu_s=120)  # far more than the budgets can use
_FAILURES = (process.Crashed, process.LimitExceeded)
_MAX_GATES = 12_000


@dataclass(frozen=True)
class Effort:
    sweep_conflicts: int
    """For each pair of signals that may be equal."""
    conflicts: int
    """For each cycle of the bounded search, and for the induction."""
    cycles: int


QUICK = Effort(sweep_conflicts=30, conflicts=1000, cycles=4)
THOROUGH = Effort(sweep_conflicts=2000, conflicts=100_000, cycles=12)


@dataclass(frozen=True)
class ProofResult:
    proved: bool
    counterexample: tuple[int, ...] = ()
    """The input word of each cycle up to one in which a signal is high."""


def never(machine: Machine, signals: list[str], effort: Effort = QUICK) -> ProofResult:
    logic = Logic(machine.inputs)
    outputs = logic.run(machine, logic.inputs)
    failure = logic.any(*(outputs[name][0] for name in signals))
    if failure == FALSE:
        return ProofResult(True)
    machine = logic.finish({"failure": [failure]})
    if len(machine.gates) > _MAX_GATES:
        return ProofResult(False)
    try:
        return process.confirmed(
            lambda: _ask_abc(machine, effort),
            lambda: _ask_abc(Logic(1).finish({"failure": [FALSE]}), effort),
            _FAILURES,
        )
    except _FAILURES:
        return ProofResult(False)


def _ask_abc(machine: Machine, effort: Effort) -> ProofResult:
    """Merges equal signals, tries the first cycles, and then tries induction over as many."""
    # ABC's sequential commands need a register, and the sweep may have removed the last.
    sweep = f"addflop; scorr -C {effort.sweep_conflicts}; addflop"
    budget = f"-F {effort.cycles} -C {effort.conflicts}"
    script = f"read design.aig; {sweep}; bmc3 {budget}; write_cex -a cex; ind {budget}"
    with process.scratch() as folder:
        (folder / "design.aig").write_bytes(_aiger(machine))
        finished = abc.run(script, folder, _LIMITS)
        output = finished.output
        if finished.code != 0 or "Networks are" not in output:
            raise process.Crashed(f"ABC ended without a result: {output[-500:].strip()}")
        if "was asserted" in output:
            _, *cycles, _ = (folder / "cex").read_text(encoding="utf-8").splitlines()
            return ProofResult(False, tuple(int(bits[::-1] or "0", 2) for bits in cycles))
    base_case = f"No output asserted in {effort.cycles} frames" in output
    inductive = base_case and "Networks are equivalent" in output
    return ProofResult(inductive or "Explored all reachable states" in output)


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
