"""Designs made from a problem's baseline: mutants, and the same with one more cycle of latency."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from random import Random

from pytest_hwgen import verilog
from pytest_hwgen.benches.bus import CLOCK, RESET
from pytest_hwgen.benches.handshake import HANDSHAKE_OUTPUTS
from pytest_hwgen.core.design import Design, Interface
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.ports import Port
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
    interface: Interface, source: str, baseline: Design, count: int, seed: int
) -> list[Mutant]:
    """Up to three in four are mutations of the source. The rest are stuck port bits."""
    rng = Random(seed)
    chosen = list(islice(_mutations(interface, source, baseline, rng), count * 3 // 4))
    return chosen + list(islice(_stuck_bits(interface, baseline, rng), count - len(chosen)))


def registered(interface: Interface, baseline: Design, after_reset: Mapping[str, int]) -> Design:
    """A free-running design, with a register on each output."""
    outputs = [port for port in interface.ports if port.direction == "output"]
    logic = ""
    for port in outputs:
        value = f"{port.width}'d{after_reset.get(port.name, 0) % 2**port.width}"
        update = f"{port.name} <= {RESET} ? {value} : {_INNER}{port.name}"
        logic += f"always_ff @(posedge {CLOCK}) {update};\n"
    return _around(interface, baseline, outputs, logic)


def buffered(interface: Interface, baseline: Design) -> Design:
    """A stream design, with a pipeline stage behind it."""
    data = [
        p for p in interface.ports if p.direction == "output" and p.name not in HANDSHAKE_OUTPUTS
    ]
    handshake = [Port("out_valid", "output", 1), Port("out_ready", "input", 1)]
    logic = f"""\
assign {_INNER}out_ready = !out_valid || out_ready;
always_ff @(posedge {CLOCK}) begin
  if ({_INNER}out_ready) begin
    out_valid <= {_INNER}out_valid;
    {" ".join(f"{port.name} <= {_INNER}{port.name};" for port in data)}
  end
  if ({RESET}) out_valid <= 1'b0;
end
"""
    return _around(interface, baseline, data + handshake, logic)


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


def _stuck_bits(interface: Interface, baseline: Design, rng: Random) -> Iterator[Mutant]:
    ports = [port for port in interface.ports if port.name != CLOCK and port.direction != "inout"]
    faults = [(port, bit, value) for port in ports for bit in range(port.width) for value in (0, 1)]
    rng.shuffle(faults)
    for port, bit, value in faults:
        outer, inner = port.name, f"{_INNER}{port.name}"
        sink, source = (inner, outer) if port.direction == "input" else (outer, inner)
        logic = f"assign {sink} = {source} {'|' if value else '& ~'} {port.width}'d{1 << bit};\n"
        name = f"{port.name}[{bit}]" if port.width > 1 else port.name
        yield Mutant(f"{name} stuck at {value}", None, _around(interface, baseline, [port], logic))


def _around(interface: Interface, baseline: Design, cut: list[Port], logic: str) -> Design:
    """The baseline inside a module whose `logic` connects it to the ports in `cut`."""
    wires = "".join(f"wire [{port.width - 1}:0] {_INNER}{port.name};\n" for port in cut)
    connections = ", ".join(
        f".{port.name}({_INNER if port in cut else ''}{port.name})" for port in interface.ports
    )
    body = f"{wires}{_INNER}{baseline.top} {_INNER} ({connections});\n{logic}"
    source = f"{baseline.prefixed(_INNER)}\n{interface.header}\n{body}endmodule\n"
    checked = verilog.check_reply(source, interface)
    if not isinstance(checked, Design):
        raise HarnessError(f"A variant of {interface.top} is refused: {checked.message}")
    return checked
