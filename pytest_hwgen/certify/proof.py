"""Proves that a mutant which passed behaves as the baseline does, wherever that matters."""

from collections.abc import Collection

from pytest_hwgen.benches.bus import Bus
from pytest_hwgen.benches.wiring import (
    HANDSHAKE_OUTPUTS,
    IN_READY,
    IN_VALID,
    OUT_VALID,
    RESET,
    Wiring,
)
from pytest_hwgen.core.design import Design
from pytest_hwgen.netlist.aig import FALSE, TRUE, Refused
from pytest_hwgen.netlist.lowering import as_written
from pytest_hwgen.search import monitor, proof
from pytest_hwgen.search.cycles import cycle_machine
from pytest_hwgen.search.logic import Logic, ports, with_bits
from pytest_hwgen.system.process import LimitExceeded


def equivalent(
    baseline: Design,
    mutant: Design,
    wiring: Wiring | None = None,
    *,
    latency: int = 0,
    defined_early: Collection[str] = (),
) -> bool:
    """Whether no inputs after a reset can make an output differ. False also means "not proved".

    With a handshake, data outputs count only with `out_valid`, and `in_ready` with `in_valid`. For
    `latency` cycles after a reset, only the outputs in `defined_early` count. Without `wiring`,
    ports named `clk` and `rst` are the clock and reset.
    """
    if wiring is None:
        wiring = Wiring.of("clk", "rst" if any(p.name == "rst" for p in baseline.ports) else None)
    bus = Bus.of(baseline.ports, "input", wiring)
    try:
        stepped = [cycle_machine(as_written(d), bus) for d in (baseline, mutant)]
    except (Refused, LimitExceeded):
        return False
    logic = Logic(bus.width)
    clocked = RESET in bus.names
    reset = monitor.reset_signal(logic, bus, for_proof=True) if clocked else FALSE
    inputs = with_bits(bus, logic.inputs, {RESET: reset} if clocked else {})
    ours, theirs = (logic.run(machine, inputs) for machine, _ in stepped)
    settled = logic.any(*(logic.delayed([reset], n + 1)[0] for n in range(latency))) ^ 1

    def counts(name: str) -> int:
        if IN_VALID not in bus.names:
            return TRUE if name in defined_early else settled
        if name == IN_READY:
            return ports(bus, inputs)[IN_VALID][0]
        return TRUE if name in HANDSHAKE_OUTPUTS else ours[OUT_VALID][0]

    differs = logic.any(*(logic.both(counts(n), logic.differ(ours[n], theirs[n])) for n in ours))
    miter = logic.finish({"differs": [logic.both(differs, reset ^ 1)]})
    return all(exact for _, exact in stepped) and proof.insist(miter, ["differs"])
