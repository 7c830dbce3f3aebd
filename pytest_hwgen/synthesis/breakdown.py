"""Where a design's area and delay come from, in the source's own names."""

from collections import Counter, defaultdict

from pytest_hwgen.core.measurement import CriticalPath, PathCell
from pytest_hwgen.netlist.aig import Aig
from pytest_hwgen.netlist.words import bit_name
from pytest_hwgen.synthesis.cell_netlist import Instance, Netlist
from pytest_hwgen.synthesis.timing import Timing

_KINDS = {"flop": "flops", "latch": "latches", "gate": "clock gates", "logic": "logic"}


def area_by_kind(netlists: list[Netlist]) -> dict[str, float]:
    """The mean µm² of each kind of cell, the largest first."""
    areas: defaultdict[str, float] = defaultdict(float)
    for netlist in netlists:
        for instance in netlist.instances:
            areas[_kind(instance, netlist)] += instance.cell.area / len(netlists)
    return {kind: float(f"{areas[kind]:.6g}") for kind in sorted(areas, key=lambda k: -areas[k])}


def _kind(instance: Instance, netlist: Netlist) -> str:
    if len(instance.inputs) == 1:
        return "buffers and inverters"
    return _KINDS["gate" if instance.output in netlist.ideal else instance.cell.kind]


def critical_path(timing: Timing, netlist: Netlist, circuit: Aig) -> CriticalPath | None:
    if not timing.path:
        return None
    drivers = {instance.output: instance for instance in netlist.instances}
    readers = Counter(net for instance in netlist.instances for net in instance.inputs)
    readers.update(net for nets in netlist.outputs.values() for net in nets)

    def port(direction: str, ports: dict[str, list[int]], net: int) -> str:
        name = min(name for name, nets in ports.items() if net in nets)
        return f"{direction} {bit_name(name, ports[name].index(net), len(ports[name]))}"

    def place(net: int) -> str:
        if storage := circuit.storage.get(net >> 1):
            kind = "latch" if storage.latch else "register"
            return f"{kind} {storage.name}" if storage.name else f"a {kind}"
        if any(net & ~1 in nets for nets in netlist.inputs.values()):
            return port("input", netlist.inputs, net & ~1)
        return "a clock gate"

    first, last = timing.path[0][0], timing.path[-1][0]
    return CriticalPath(
        start=place(first),
        end=port("output", netlist.outputs, last) if timing.end is None else place(timing.end),
        cells=tuple(
            PathCell(drivers[net].cell.name, round(arrival, 4), readers[net])
            for net, arrival in timing.path
            if net in drivers
        ),
    )
