"""Folds a block diagram into a small graph, with a vertex for each group of like blocks."""

from collections import Counter, defaultdict

from pytest_hwgen.similarity.canonical.circuit import Circuit
from pytest_hwgen.similarity.canonical.normalise import Usage
from pytest_hwgen.similarity.diagram.blocks import SEQUENCERS, Block, find
from pytest_hwgen.similarity.diagram.cones import Cone, measure, union
from pytest_hwgen.similarity.diagram.redraw import redraw
from pytest_hwgen.similarity.graph import UNIT, Edge, Figures, Kind, Role, Vertex

_FORMULA = 3
"""Depth and XORs are ignored in logic of up to this many inputs, and count fully at twice that."""


def fold(circuit: Circuit) -> tuple[tuple[Vertex, ...], tuple[Edge, ...]]:
    circuit = redraw(circuit)
    usage = Usage(circuit)
    blocks = find(circuit, usage)
    cones = measure(circuit, sorted(usage.readers), blocks)
    blocks = [block for block in blocks if not block.absorbed]

    def sources(nodes: frozenset[int]) -> int:
        return union(cones[number].sources for number in nodes)

    def reads(block: Block) -> list[tuple[Role, int]]:
        return [(Role.DATA, sources(block.pins)), (Role.CLOCK, sources(block.clocks))]

    given: defaultdict[Kind, int] = defaultdict(int)
    taken: defaultdict[tuple[Kind, Role], int] = defaultdict(int)
    for block in blocks:
        given[block.kind] |= sources(block.results)
        for role, mask in reads(block):
            taken[block.kind, role] |= mask

    groups = defaultdict(list)
    for block in blocks:
        own = sources(block.results)
        figures = _figures(block, [cones[pin] for pin in block.pins], own)
        before = sorted((k, role) for role, mask in reads(block) for k in given if mask & given[k])
        after = sorted(key for key, mask in taken.items() if mask & own)
        sizes = [(figure // UNIT).bit_length() for figure in (figures.sources, figures.serial)]
        sorts = [figure > 0 for figure in (figures.selections, figures.tables, figures.feedback)]
        groups[block.kind, *sizes, *sorts, tuple(before), tuple(after)].append((block, figures))
    ordered = [members for _, members in sorted(groups.items())]

    results = [union(sources(block.results) for block, _ in members) for members in ordered]
    vertices = []
    edges: Counter[tuple[int, int, int]] = Counter()
    for target, members in enumerate(ordered):
        sums = map(sum, zip(*(figures for _, figures in members), strict=True))
        vertices.append(Vertex(int(members[0][0].kind), len(members), Figures(*sums)))
        for role, mask in (read for block, _ in members for read in reads(block)):
            for source, result in enumerate(results):
                edges[source, target, int(role)] += (mask & result).bit_count()
    return tuple(vertices), tuple(
        Edge(*key, wires) for key, wires in sorted(edges.items()) if wires
    )


def _figures(block: Block, pins: list[Cone], own: int) -> Figures:
    def shaped(figure: int, cone: Cone) -> int:
        return figure * min(max(cone.sources.bit_count() - _FORMULA, 0), _FORMULA) // _FORMULA

    def mean(figures: list[int]) -> int:
        return sum(figures) // max(1, len(pins))

    origins = union(cone.origins for cone in pins)
    serial = max((cone.serial for cone in pins), default=0)
    figures = Figures(
        sources=mean([UNIT * cone.sources.bit_count() for cone in pins]),
        gates=mean([cone.area.gates for cone in pins]),
        xors=mean([shaped(cone.area.xors, cone) for cone in pins]),
        selections=mean([cone.area.selections for cone in pins]),
        tables=mean([cone.area.tables for cone in pins]),
        depth=mean([shaped(UNIT * cone.depth, cone) for cone in pins]),
        origins=UNIT * origins.bit_count(),
        serial=UNIT * serial,
        parallel=UNIT * (union(cone.operators for cone in pins).bit_count() - serial),
        width=UNIT * block.width,
        feedback=UNIT * bool(origins & own),
    )
    if block.kind not in SEQUENCERS:
        return figures
    # For a counter or state machine, ignore the control logic, but keep any datapath before it.
    loads = figures.selections if block.kind is Kind.COUNTER and block.width == 1 else 0
    xors = mean([cone.area.xors for cone in pins])
    return figures._replace(
        sources=0, gates=0, xors=xors, selections=loads, depth=0, origins=0, parallel=0, feedback=0
    )
