"""Works out how each flop and latch is clocked."""

from dataclasses import dataclass, field

from pytest_hwgen.netlist.aig import Aig


@dataclass
class Clocks:
    roots: list[int]
    """The inputs that are clocks."""
    phases: dict[int, int] = field(default_factory=dict)
    """For each literal of the clock network: 0 if it rises with the roots, 1 if it falls."""
    gates: dict[int, tuple[int, int]] = field(default_factory=dict)
    """For each node that gates a clock without glitches: the clock and the enable."""
    untimed: str = ""
    """Why there is no shortest period, if there is none."""
    glitchy: bool = False
    """A clock may pulse between two samples of the simulation, so power would be too low."""

    def root(self, literal: int) -> int:
        """The node that a clock comes from, through its gates."""
        while literal >> 1 in self.gates:
            literal = self.gates[literal >> 1][0]
        return literal >> 1

    def holding_high(self, literal: int) -> int | None:
        """The nearest gate that can stop this clock while it is high."""
        while literal >> 1 in self.gates:
            if literal & 1:
                return literal >> 1
            literal = self.gates[literal >> 1][0]
        return None

    def stops_with(self, literal: int, gate: int) -> bool:
        while literal >> 1 != gate and literal >> 1 in self.gates:
            literal = self.gates[literal >> 1][0]
        return literal >> 1 == gate


def find_roots(circuit: Aig) -> list[int]:
    """The inputs that act as clocks."""
    inputs = {node for nodes in circuit.inputs.values() for node in nodes}
    flops = sorted({s.clock for s in circuit.storage.values() if not s.latch})
    enables = {s.clock for s in circuit.storage.values() if s.latch}
    roots = inputs & {clock >> 1 for clock in flops}
    roots |= inputs & {enable >> 1 for enable in enables if enable ^ 1 in enables}
    data = set(circuit.sources(storage.data for storage in circuit.storage.values()))
    for clock in flops:
        candidates = [node for node in circuit.sources([clock]) if node in inputs]
        if candidates and roots.isdisjoint(candidates):
            roots.add(min(candidates, key=lambda n: (not enables & {2 * n, 2 * n + 1}, n in data)))
    return sorted(roots)


def analyse(circuit: Aig, roots: list[int]) -> Clocks:
    cone = circuit.cone(storage.clock for storage in circuit.storage.values())
    ticking = set(roots)
    for node in cone:
        if any(literal >> 1 in ticking for literal in circuit.gates.get(node, ())):
            ticking.add(node)
    # A gate's enable may come from storage behind any gate, even itself, so all are assumed first.
    assumed = _network(circuit, roots, [node for node in cone if node in ticking], ticking)
    safe = [node for node in assumed.gates if _is_safe(circuit, assumed, node)]
    clocks = _network(circuit, roots, safe, ticking)
    for storage in circuit.storage.values():
        node = storage.clock >> 1
        if storage.clock in clocks.phases or (storage.latch and node not in ticking):
            continue
        if node in circuit.gates:
            clocks.glitchy = True
            clocks.untimed = (
                "a clock comes from logic that can glitch. To gate a clock, pass the enable "
                "through a latch that is open while the clock is low"
            )
            break
        clocks.untimed = "a flop is clocked by a data signal, as in a ripple counter"
    return clocks


def _network(circuit: Aig, roots: list[int], nodes: list[int], ticking: set[int]) -> Clocks:
    """Takes as a gate each of the nodes that is a clock AND a signal that is no clock."""
    clocks = Clocks(roots, {2 * node + low: low for node in roots for low in (0, 1)})
    for node in filter(circuit.gates.__contains__, nodes):
        a, b = circuit.gates[node]
        for clock, enable in ((a, b), (b, a)):
            if clock in clocks.phases and enable >> 1 not in ticking:
                phase = clocks.phases[clock]
                clocks.gates[node] = clock, enable
                clocks.phases |= {2 * node: phase, 2 * node + 1: 1 - phase}
    return clocks


def _is_safe(circuit: Aig, clocks: Clocks, node: int) -> bool:
    """Whether the gate's enable changes only as its clock falls."""
    clock, enable = clocks.gates[node]
    # A clock that stops while high masks nothing, so its enable has to stop with it.
    holder = clocks.holding_high(clock)

    def launch(source: int) -> int | None:
        storage = circuit.storage.get(source)
        if holder is not None and not (storage and clocks.stops_with(storage.clock, holder)):
            return None
        if storage is None:
            return 0  # inputs change just after the rising edge
        related = clocks.root(storage.clock) == clocks.root(clock)
        return clocks.phases.get(storage.clock) if related else None

    return all(launch(source) == 1 - clocks.phases[clock] for source in circuit.sources([enable]))
