import sys

import numpy as np
import pytest

from pytest_hwgen import similarity, verilog
from pytest_hwgen.core.errors import InputError

pytest.importorskip("pyverilog")
pytestmark = pytest.mark.slow

MODULE = "module top(input a, b, output y); assign y = {}; endmodule"
INPUT, AND, UNOT, OUTPUT = 1, 11, 12, 16


@pytest.fixture(scope="module")
def weights():
    chance = np.random.default_rng(0)
    shapes = {
        "layers.0.graph_conv.weight": (37, 16),
        "layers.0.graph_conv.bias": (16,),
        "layers.1.graph_conv.weight": (16, 16),
        "layers.1.graph_conv.bias": (16,),
        "pool1.graph_pool.gnn.lin_l.weight": (1, 16),
        "pool1.graph_pool.gnn.lin_l.bias": (1,),
        "pool1.graph_pool.gnn.lin_r.weight": (1, 16),
        "fc.weight": (16, 16),
        "fc.bias": (16,),
    }
    return {name: chance.normal(0, 0.4, shape) for name, shape in shapes.items()}


def saved(weights, folder):
    import torch

    torch.save({name: torch.tensor(value) for name, value in weights.items()}, folder / "model.pth")
    return similarity.load(f"gnn4ip:{folder}")


def graph(scorer, expression):
    return scorer.graph(verilog.read_design(MODULE.format(expression)))


def by_matrices(weights, types, edges):
    """Kipf and Welling's layer, then self-attention pooling."""
    w0, b0, w1, b1, near, bias, own, last, last_bias = weights.values()
    into = np.zeros((len(types), len(types)))
    for source, target in edges:
        into[target, source] = 1
    looped = into + np.eye(len(types))
    scale = np.diag(looped.sum(axis=1) ** -0.5)
    x = np.eye(37)[types]
    for w, b in ((w0, b0), (w1, b1)):
        x = np.maximum(scale @ looped @ scale @ x @ w + b, 0)
    attention = np.tanh(into @ x @ near.T + bias + x @ own.T)
    kept = np.argsort(-attention[:, 0])[: (len(types) + 1) // 2]
    vector = last @ (x * attention)[kept].max(axis=0) + last_bias
    return vector / np.linalg.norm(vector)


def test_the_score_is_that_of_the_papers_formulas(weights, tmp_path):
    scorer = saved(weights, tmp_path)
    first = by_matrices(weights, [OUTPUT, AND, INPUT, INPUT], [(0, 1), (1, 2), (1, 3)])
    second = by_matrices(
        weights, [OUTPUT, AND, UNOT, INPUT, INPUT], [(0, 1), (1, 2), (2, 3), (1, 4)]
    )
    value = scorer.compare(graph(scorer, "a & b"), graph(scorer, "~a & b"))
    assert value == pytest.approx(first @ second, abs=1e-6)
    assert value < 0.999


def test_designs_are_still_counted_by_our_hash(weights, tmp_path):
    scorer = saved(weights, tmp_path)
    plain, padded = graph(scorer, "a & b"), graph(scorer, "~(~a | ~b)")
    assert plain.hash == padded.hash == graph(similarity.load(), "a & b").hash
    assert scorer.compare(plain, padded) < 1 == scorer.compare(plain, plain)


def test_what_pyverilog_cannot_read_gives_the_reason(weights, tmp_path):
    with pytest.raises(similarity.NoGraph, match="pyverilog can't read the design"):
        graph(saved(weights, tmp_path), "a inside {b}")


def test_missing_and_foreign_weights_are_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        similarity.load(f"gnn4ip:{tmp_path}/absent.pth")
    (tmp_path / "model.cfg").write_text("{}")
    with pytest.raises(InputError, match="does not hold GNN4IP's weights"):
        similarity.load(f"gnn4ip:{tmp_path}/model.cfg")


def test_weights_cannot_run_code(weights, tmp_path):
    import torch

    class Touch:
        def __reduce__(self):
            return (tmp_path / "touched").touch, ()

    torch.save(dict.fromkeys(weights, Touch()), tmp_path / "model.pth")
    with pytest.raises(InputError, match="does not hold GNN4IP's weights"):
        similarity.load(f"gnn4ip:{tmp_path}")
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize("package", ["pyverilog", "torch", "torch_geometric"])
def test_the_missing_extra_is_named(monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(
        InputError, match=rf"needs {package}\. Install the gnn4ip extra, or run `pip"
    ):
        similarity.load("gnn4ip:model.pth")
