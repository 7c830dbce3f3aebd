import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from pytest_hwgen import cli, similarity, verilog
from pytest_hwgen.core.errors import InputError

# Neither function is among the training families.
OPERATOR = "module add(input [7:0] a, b, output [8:0] y); assign y = a + b; endmodule"
RIPPLE = """module add(input [7:0] a, b, output logic [8:0] y);
  always_comb begin
    y = 0;
    for (int i = 0; i < 8; i++) begin
      y[i + 1] = CARRY;
      y[i] = a[i] ^ b[i] ^ y[i];
    end
  end
endmodule"""
BY_MAJORITY = RIPPLE.replace("CARRY", "a[i] & b[i] | a[i] & y[i] | b[i] & y[i]")
BY_PROPAGATE = RIPPLE.replace("CARRY", "a[i] & b[i] | (a[i] ^ b[i]) & y[i]")
COUNT = "module count(input [7:0] a, output [3:0] y); assign y = {}; endmodule"
BY_CHAIN = COUNT.format(" + ".join(f"a[{i}]" for i in range(8)))
BY_TABLE = COUNT.format("".join(f"a == {n} ? {n.bit_count()} : " for n in range(40)) + "8")


def graph(source):
    return similarity.load().graph(verilog.read_design(source))


def score(a, b):
    return similarity.load().compare(graph(a), graph(b))


def test_another_architecture_is_below_zero_and_a_restyling_above():
    assert -1 <= score(OPERATOR, BY_MAJORITY) < 0 < score(BY_MAJORITY, BY_PROPAGATE) < 1
    assert score(BY_CHAIN, BY_TABLE) < 0


def test_the_score_is_symmetric_and_the_same_in_any_company():
    graphs = [graph(source) for source in (OPERATOR, BY_MAJORITY, BY_PROPAGATE, BY_CHAIN)]
    pairs = [(a, b) for a in graphs for b in graphs]
    alone = [similarity.load().compare(a, b) for a, b in pairs]
    scorer = similarity.load()
    with ThreadPoolExecutor(4) as threads:
        swapped = list(threads.map(lambda pair: scorer.compare(pair[1], pair[0]), pairs[::-1]))
    assert swapped[::-1] == alone


def test_ports_may_be_renamed_and_reordered_but_not_exchanged():
    plain = OPERATOR.replace("+", "-")
    renamed = "module m(output [8:0] d, input [7:0] q, p); assign d = p - q; endmodule"
    assert score(plain, renamed) == 1
    assert score(plain, plain.replace("a, b", "b, a")) == 1
    assert score(plain, plain.replace("a - b", "b - a")) < 1
    assert score(plain, renamed.replace("p - q", "p + q")) < 1


def test_wrapping_a_design_is_no_alternative():
    wrapper = "module top(input [7:0] a, b, output [8:0] y); add inner(.*); endmodule\n"
    assert score(wrapper + BY_MAJORITY, BY_MAJORITY) == 1


def test_a_design_of_constants_has_a_score():
    zero = "module m(output y); assign y = 0; endmodule"
    assert -1 <= score(zero, OPERATOR) < 0
    assert -1 <= score("module m(input a); endmodule", zero) < 1


def test_a_graph_survives_json():
    sent = graph(BY_MAJORITY)
    assert msgspec.json.decode(msgspec.json.encode(sent), type=similarity.Graph) == sent


def test_a_design_that_yosys_cannot_read_gives_the_reason():
    source = """module m(input [7:0] a, output reg [7:0] y);
      always @(posedge a[0] or posedge a[1]) y <= a; endmodule"""
    with pytest.raises(similarity.NoGraph, match=r"Yosys can't read the design: .*asynchronous"):
        graph(source)


@pytest.mark.slow
@pytest.mark.parametrize("threads", ["1", "4"])
def test_scoring_needs_no_torch_and_gives_the_scores_that_torch_gave(threads):
    script = f"""
import sys
sys.modules["torch"] = None
from pytest_hwgen import similarity, verilog
scorer = similarity.load()
sources = {(OPERATOR, BY_MAJORITY, BY_PROPAGATE)!r}
a, b, c = (scorer.graph(verilog.read_design(source)) for source in sources)
print(scorer.compare(a, b), scorer.compare(b, c))
"""
    limits = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], threads)
    output = subprocess.check_output([sys.executable, "-c", script], env=os.environ | limits)
    assert list(map(float, output.split())) == [-0.919754, 0.925564]  # by release 0.1.0


@pytest.mark.parametrize("spec", ["", "gnn", "gnn4ip", "gnn4ip:", "default:x"])
def test_an_unknown_scorer_is_refused(spec):
    with pytest.raises(InputError, match="Use `default` or `gnn4ip:WEIGHTS`"):
        similarity.load(spec)


def test_the_command(tmp_path, capsys):
    a, b, c = (tmp_path / name for name in ("a.sv", "b é.sv", "c.sv"))
    a.write_text(OPERATOR)
    b.write_bytes(b"\xef\xbb\xbf// caf\xe9\r\n" + OPERATOR.replace("a + b", "b + a").encode())
    c.write_text(BY_MAJORITY)
    assert cli.main(["similarity", str(a), str(b), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"similarity": 1.0, "same_design": True}
    assert cli.main(["similarity", str(a), str(c)]) == 0
    assert "two architectures" in capsys.readouterr().out
    assert cli.main(["similarity", str(a), str(tmp_path / "absent.sv")]) == 2
    assert "absent.sv: No such file" in capsys.readouterr().err
