"""The package runs in NumPy the network that training defines in torch."""

import random

import pytest

from pytest_hwgen.similarity.graph import UNIT, Edge, Figures, Graph, Kind, Role, Vertex
from pytest_hwgen.similarity.network import Network
from pytest_hwgen.similarity.scorer import WEIGHTS

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*torch.jit")]


def random_graph(chance, size):
    def figures():
        return Figures(*(chance.choice([0, chance.randrange(99 * UNIT)]) for _ in Figures._fields))

    vertices = [
        Vertex(chance.randrange(len(Kind)), chance.randint(1, 64), figures()) for _ in range(size)
    ]
    edges = [
        Edge(*chance.choices(range(size), k=2), chance.randrange(len(Role)), chance.randint(1, 99))
        for _ in range(chance.randint(0, 3 * size))
    ]
    return Graph("", "", "", tuple(vertices), tuple(edges))


def test_numpy_gives_the_vectors_that_torch_gives():
    import safetensors.torch
    import torch
    from torch_geometric.data import Batch

    from training.network import MEMBERS, Encoder, Member, tensors

    chance = random.Random(0)
    graphs = [random_graph(chance, size) for size in range(40)]
    encoder = Encoder([Member() for _ in range(MEMBERS)]).double()
    encoder.load_state_dict(safetensors.torch.load_file(WEIGHTS))
    batch = Batch.from_data_list([tensors(graph) for graph in graphs])
    points = torch.cat([member.points(member(batch)) for member in encoder.members], dim=1)

    network = Network(WEIGHTS)
    for graph, expected in zip(graphs, (points / MEMBERS**0.5).tolist(), strict=True):
        assert network.embed(graph) == pytest.approx(expected, abs=1e-9)
