"""A netlist that also says which bits are X, as a simulator would.

Each port and each flop has two rails: its value, which is 0 where it is unknown, and its X bits.
"""

from dataclasses import replace

from pytest_hwgen.core.design import Design
from pytest_hwgen.netlist.aig import FALSE, Aig, Storage
from pytest_hwgen.netlist.gates import read_gates
from pytest_hwgen.netlist.reading import read, remembered
from pytest_hwgen.netlist.words import Json, initial_values
from pytest_hwgen.netlist.yosys import Yosys
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache

_LIMITS = process.Limits(cpu_s=300)
_netlists = Cache[Aig | str]("unknowns", Aig | str, ("netlist",))

# Nothing here may optimise, since Yosys takes an X for a free choice. Multiplexers become AND
# gates, whose X rail folds away wherever no X can come.
_LOWER = """
    proc -norom -noopt; memory_map; setundef -undriven -undef; opt_clean
    simplemap t:$*dff* t:$*latch*; dfflegalize -cell $_DFFSR_PPP_ 01 -cell $_DLATCH_P_ 01
    techmap t:$*mux; aigmap t:$_MUX_; opt_clean
"""
# These passes map the common cells several times as fast as `techmap`, which is left the rest.
_TO_GATES = "xprop -split-ports -required; opt_clean; simplemap; aigmap t:$_*_ %n"
_PINS = {"clock": "CE", "data": "D", "clear": "R", "preset": "S", "state": "Q"}


def unknown(port: str) -> str:
    """The name of the port's X rail."""
    return f"$x {port}"


def with_unknowns(design: Design, *, keep_initial: bool) -> Aig:
    """Storage starts as X, unless it has an initial value to keep. Raises `Refused`."""
    return remembered(
        _netlists,
        (design.key, keep_initial),
        lambda: read(_two_rails, design, keep_initial, limits=_LIMITS),
    )


def _two_rails(yosys: Yosys, keep_initial: bool) -> Aig:
    yosys.run(_LOWER)
    [module] = yosys.modules().values()
    initial = initial_values(module) if keep_initial else {}
    cells = _cut_out_storage(module)
    yosys.run("design -reset")
    yosys.load({"top": module})
    yosys.run(_TO_GATES)
    top = yosys.modules()["top"]
    if not all(cell["type"].startswith("$_") for cell in top["cells"].values()):
        yosys.run("techmap; opt_clean")
        top = yosys.modules()["top"]
    labels = {f"{name}_d": name for name in module["ports"]}
    labels |= {f"{name}_x": unknown(name) for name in module["ports"]}
    logic = read_gates(top, labels)

    gates, storage = dict(logic.gates), {}
    for number, cell in enumerate(cells):
        clock, data, clear, preset = (
            logic.outputs[f"hwgen_{pin}"][number] for pin in list(_PINS)[:4]
        )
        start = initial.get(cell["connections"]["Q"][0])
        value = Storage("LATCH" in cell["type"], clock, data, clear, preset, int(start or 0))
        if FALSE in (clear, preset):
            forced = clear or preset
        else:
            gates[node := logic.size + len(gates) - len(logic.gates)] = clear ^ 1, preset ^ 1
            forced = 2 * node + 1
        storage[logic.inputs["hwgen_state"][number]] = value
        storage[logic.inputs[unknown("hwgen_state")][number]] = replace(
            value,
            data=logic.outputs[unknown("hwgen_data")][number],
            clear=forced,
            preset=FALSE,
            initial=int(start is None),
        )
    names = [rail for port in _PINS for rail in (f"hwgen_{port}", unknown(f"hwgen_{port}"))]
    inputs, outputs = (
        {name: bits for name, bits in ports.items() if name not in names}
        for ports in (logic.inputs, logic.outputs)
    )
    return Aig(inputs, outputs, storage, gates)


def _cut_out_storage(module: Json) -> list[Json]:
    """Makes ports of the flops' and latches' pins, since `xprop` knows only the plainest flop."""
    names = [n for n, cell in module["cells"].items() if cell["type"].startswith("$_D")]
    cells = [module["cells"].pop(name) for name in names]
    module["netnames"] = {}
    for port, pins in _PINS.items() if cells else ():
        bits = [
            next((cell["connections"][pin][0] for pin in pins if pin in cell["connections"]), "0")
            for cell in cells
        ]
        direction = "input" if port == "state" else "output"
        module["ports"][f"hwgen_{port}"] = {"direction": direction, "bits": bits}
    return cells
