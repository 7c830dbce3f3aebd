"""Proves that a mutant which passed behaves as the baseline does, wherever that matters."""

import itertools
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from pytest_hwgen import netlist
from pytest_hwgen.benches.bus import CLOCK, RESET
from pytest_hwgen.core.design import Design
from pytest_hwgen.netlist import abc
from pytest_hwgen.netlist.words import Bit, Json, initial_values
from pytest_hwgen.netlist.yosys import Yosys
from pytest_hwgen.system import process

_LIMITS = process.Limits(cpu_s=20)
# ABC words its verdict one way with registers, and another without.
_PROVED = re.compile("Networks are equivalent|UNSATISFIABLE")
_NOT_PROVED = re.compile("not equivalent|asserted|SATISFIABLE|UNDECIDED", re.IGNORECASE)
_CONSTANT_ZERO = b"aig 1 1 0 1 0\n0\n"
# The AIGER format has one implicit clock, and no latches or asynchronous resets.
_ONE_CLOCK = (
    "select -assert-none t:$_* t:$_AND_ %d t:$_NOT_ %d t:$_DFF_P_ %d\n"
    f"select -assert-none t:$_DFF_P_ w:{CLOCK} %co1:+[C] %d"
)


def equivalent(baseline: Design, mutant: Design, watched: Mapping[str, str]) -> bool:
    """Whether no inputs after a reset can make an output differ. False also means "not proved".

    `watched` has, for some outputs, a Verilog condition outside which they are ignored. It can name
    the baseline's ports, and `hwgen_age`, the cycles since reset. Registers may power up in
    any state, before a reset of two cycles. Nothing is proved of a design with storage other than
    rising-edge flops on `clk`.
    """
    try:
        graph = netlist.read(_and_inverter_graph, _miter(baseline, mutant, watched), limits=_LIMITS)
        return process.confirmed(
            lambda: _never_true(graph),
            lambda: _never_true(_CONSTANT_ZERO),
            (process.Crashed, process.LimitExceeded),
        )
    except (netlist.Refused, process.Crashed, process.LimitExceeded):
        return False


def _never_true(graph: bytes) -> bool:
    with process.scratch() as folder:
        (folder / "miter.aig").write_bytes(graph)
        finished = abc.run("read miter.aig; dprove", folder, _LIMITS)
    proved = _PROVED.search(finished.output)
    if finished.code != 0 or not (proved or _NOT_PROVED.search(finished.output)):
        raise process.Crashed(f"ABC failed: {finished.output[-1000:].strip()}")
    return bool(proved)


def _miter(baseline: Design, mutant: Design, watched: Mapping[str, str]) -> Design:
    inputs = [port for port in baseline.ports if port.direction == "input"]
    outputs = [port for port in baseline.ports if port.direction == "output"]
    clocked = {CLOCK, RESET} <= {port.name for port in inputs}
    ports = "".join(f"input [{port.width - 1}:0] {port.name}, " for port in inputs)
    lines = [f"module miter({ports}output hwgen_differs);"]
    lines += [f"wire [{port.width - 1}:0] {port.name}, b__{port.name};" for port in outputs]
    if clocked:
        lines.append(f"""\
reg hwgen_started = 0;
reg [7:0] hwgen_age = 0;
wire hwgen_reset = {RESET} || !hwgen_started;
always @(posedge {CLOCK}) begin
  hwgen_started <= 1;
  hwgen_age <= hwgen_reset ? 8'd0 : hwgen_age + 8'(hwgen_age != 255);
end""")
    else:
        lines.append("wire hwgen_reset = 0;")
    for side, prefix in (("a__", ""), ("b__", "b__")):
        wiring = {port.name: port.name for port in inputs}
        wiring |= {RESET: "hwgen_reset"} if clocked else {}
        wiring |= {port.name: prefix + port.name for port in outputs}
        connections = ", ".join(f".{port}({net})" for port, net in wiring.items())
        lines.append(f"{side}{baseline.top} {side} ({connections});")
    differences = " || ".join(
        f"({watched.get(port.name, '1')}) && {port.name} != b__{port.name}" for port in outputs
    )
    lines.append(f"assign hwgen_differs = !hwgen_reset && ({differences});\nendmodule\n")
    return Design(
        "miter", "\n".join([baseline.prefixed("a__"), mutant.prefixed("b__"), *lines]), ()
    )


def _and_inverter_graph(yosys: Yosys) -> bytes:
    yosys.run(
        "proc; flatten; memory -nordff; opt_expr; opt_merge -keepdc; opt_clean; techmap; dffunmap\n"
        f"setundef -zero -undriven; aigmap; opt_clean\n{_ONE_CLOCK}"
    )
    miter = yosys.modules()["miter"]
    _free_power_up(miter)
    yosys.run("design -reset")
    yosys.load({"miter": miter})
    yosys.run("rename -enumerate")  # or new names can clash with those that were loaded
    yosys.run("setundef -zero -init; aigmap; opt_clean; write_aiger miter.aig")
    return Path("miter.aig").read_bytes()


def _free_power_up(miter: Json) -> None:
    """Gives each flop without an initial value an input that it shows in the first cycle.

    Flops of one name in the two designs share theirs: the mutant is right from every state if it
    matches the baseline from the same one. A flop that the reset sets starts from that value, as it
    does in a reset's second cycle.
    """
    names: dict[Bit, object] = {}
    for name, net in sorted(miter["netnames"].items()):
        for index, bit in enumerate(net["bits"]):
            names.setdefault(bit, bit)
            if name.startswith(("a__.", "b__.")) and names[bit] == bit:
                names[bit] = name[4:], index
    unused = itertools.count(2 + max(bit for bit in names if isinstance(bit, int)))
    power_up: defaultdict[object, int] = defaultdict(lambda: next(unused))
    cells, initial, started = miter["cells"], initial_values(miter), next(unused)
    in_reset = _values_in_reset(miter)
    for name, cell in list(cells.items()):
        pins = cell["connections"]
        if cell["type"] == "$_DFF_P_" and (output := pins["Q"][0]) not in initial:
            pins["Q"] = [next(unused)]
            first = in_reset.get(pins["D"][0]) or power_up[names[output]]
            choice = {"A": [first], "B": pins["Q"], "S": [started], "Y": [output]}
            cells[f"{name}$first"] = {"type": "$_MUX_", "connections": choice}
            cells["$started"] = cell | {"connections": pins | {"D": ["1"], "Q": [started]}}
    for bit in power_up.values():
        miter["ports"][f"hwgen_power_up_{bit}"] = {"direction": "input", "bits": [bit]}


def _values_in_reset(miter: Json) -> dict[Bit, str]:
    """The nets that the reset alone decides, as "0" or "1"."""
    known: dict[Bit, str] = {"0": "0", "1": "1"}
    if "hwgen_started" in miter["netnames"]:
        known[miter["ports"][RESET]["bits"][0]] = "1"
    gates = [cell["connections"] for cell in miter["cells"].values() if "Y" in cell["connections"]]
    count = 0
    while count < (count := len(known)):
        for pins in gates:
            values = {known.get(pins[pin][0]) for pin in "AB" if pin in pins}
            if "0" in values or values == {"1"}:
                is_and = "B" in pins
                known[pins["Y"][0]] = "0" if ("0" in values) == is_and else "1"
    return known
