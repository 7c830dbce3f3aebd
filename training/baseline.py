"""The score to beat: the cosine of the counts of each kind of cell in the canonical circuit."""

import math
from collections import Counter

from pytest_hwgen.similarity.canonical.circuit import Circuit, Op
from pytest_hwgen.similarity.canonical.normalise import Usage
from pytest_hwgen.similarity.diagram import blocks, gates

Histogram = dict[str, int]


def histogram(circuit: Circuit) -> Histogram:
    counts: Counter[str] = Counter()
    for node in (circuit.nodes[number] for number in Usage(circuit).readers):
        if node.op is Op.WORD:
            counts[blocks.operator_kind(node).name] += 1
        elif node.op is Op.STATE:
            counts[node.detail] += 1
        elif node.op >= Op.AND:
            counts["SELECT" if node.op is Op.TABLE and gates.selected(node) else node.op.name] += 1
    return dict(counts)


def similarity(a: Histogram, b: Histogram) -> float:
    lengths = math.hypot(*a.values()) * math.hypot(*b.values())
    return sum(count * b.get(kind, 0) for kind, count in a.items()) / lengths if lengths else 0.0
