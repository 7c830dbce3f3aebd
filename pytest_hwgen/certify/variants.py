"""Designs made from a problem's baseline: mutants, and the same with one more cycle of latency."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from random import Random

from pytest_hwgen import verilog
from pytest_hwgen.benches.wiring import IN_READY, OUT_READY, OUT_VALID, RESET, Wiring
from pytest_hwgen.core.design import Design, Interface
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.ports import Port
from pytest_hwgen.problem.prompts import header
from pytest_hwgen.system import process

_LIMITS = process.Limits(cpu_s=20)
_INNER = "inner__"


@dataclass(frozen=True)
class Mutant:
    text: str
    """The changed line, or the fault. A problem's `free` names a mutant by this."""
    line: int | None
    design: Design


def mutants(
    interface: Interface,
    source: str,
    baseline: Design,
    count: int,
    seed: int,
    clocks: Collection[str],
) -> list[Mutant]:
    """Up to three in four are mutations of the source. The rest are stuck port bits."""
    rng = Random(seed)
    chosen = list(islice(_mutations(interface, source, baseline, rng), count * 3 // 4))
    return chosen + list(islice(_stuck_bits(interface, baseline, rng, clocks), count - len(chosen)))


def registered(
    interface: Interface, baseline: Design, wiring: Wiring, after_reset: Mapping[str, int]
) -> Design:
    """A free-running design, with a register on each output."""
    outputs = [port for port in interface.ports if port.direction == "output"]
    logic = ""
    for port in outputs:
        value = f"{port.width}'d{after_reset.get(port.name, 0) % 2**port.width}"
        logic += _register(wiring, port.name, value, f"{_INNER}{port.name}")
    return _around(interface, baseline, outputs, logic)


def buffered(interface: Interface, baseline: Design, wiring: Wiring) -> Design:
    """A stream design, with a pipeline stage behind it."""
    valid, ready = wiring.name(OUT_VALID), wiring.name(OUT_READY)
    stage = [
        p for p in interface.ports if p.direction == "output" and wiring.role(p.name) != IN_READY
    ]
    logic = f"assign {_INNER}{ready} = !{valid} || {ready};\n"
    for port in stage:
        logic += _register(
            wiring, port.name, "0", f"{_INNER}{ready} ? {_INNER}{port.name} : {port.name}"
        )
    return _around(interface, baseline, [*stage, Port(ready, "input", 1)], logic)


def _register(wiring: Wiring, name: str, start: str, value: str) -> str:
    events, reset = f"posedge {wiring.clock}", wiring.name(RESET)
    if wiring.reset is None:
        return f"initial {name} = {start};\nalways @({events}) {name} <= {value};\n"
    if wiring.stops_clock:
        events += f" or {'negedge' if wiring.active_low else 'posedge'} {reset}"
    asserted = "!" * wiring.active_low + reset
    return f"always_ff @({events}) if ({asserted}) {name} <= {start}; else {name} <= {value};\n"


def _mutations(
    interface: Interface, source: str, baseline: Design, rng: Random
) -> Iterator[Mutant]:
    from pytest_hwgen.certify.edits import edits  # imports pyslang

    places = process.call(edits, source, limits=_LIMITS)
    rng.shuffle(places)
    original, seen = source.encode(), {baseline}
    for start, end, replacement in places:
        changed = (original[:start] + replacement.encode() + original[end:]).decode()
        design = verilog.check_reply(changed, interface)
        if isinstance(design, Design) and design not in seen:
            seen.add(design)
            line = original.count(b"\n", 0, start)
            text = " ".join(changed.split("\n")[line].partition("//")[0].split())
            yield Mutant(text, line + 1, design)


def _stuck_bits(
    interface: Interface, baseline: Design, rng: Random, clocks: Collection[str]
) -> Iterator[Mutant]:
    ports = [p for p in interface.ports if p.name not in clocks and p.direction != "inout"]
    faults = [(port, bit, value) for port in ports for bit in range(port.width) for value in (0, 1)]
    rng.shuffle(faults)
    for port, bit, value in faults:
        outer, inner = port.name, f"{_INNER}{port.name}"
        sink, source = (inner, outer) if port.direction == "input" else (outer, inner)
        logic = f"assign {sink} = {source} {'|' if value else '& ~'} {port.width}'d{1 << bit};\n"
        name = f"{port.name}[{bit}]" if port.width > 1 else port.name
        yield Mutant(f"{name} stuck at {value}", None, _around(interface, baseline, [port], logic))


def _around(interface: Interface, baseline: Design, cut: list[Port], logic: str) -> Design:
    """The baseline inside a module whose `logic` connects it to the ports in `cut`.

    At any parameter set but the first, it is the baseline itself.
    """
    wires = "".join(f"wire [{port.width - 1}:0] {_INNER}{port.name};\n" for port in cut)
    connections = ", ".join(
        f".{port.name}({_INNER if port in cut else ''}{port.name})" for port in interface.ports
    )
    body = f"{wires}{_INNER}{baseline.top} {_INNER} ({connections});\n{logic}"
    plain = Interface(interface.top, interface.ports, header(interface.top, interface.ports))
    source = f"{baseline.prefixed(_INNER)}\n{plain.header}\n{body}endmodule\n"
    checked = verilog.check_reply(source, plain)
    if not isinstance(checked, Design):
        raise HarnessError(f"A variant of {interface.top} is refused: {checked.message}")
    return replace(checked, others=baseline.others)
