"""The canonical circuit, redrawn too, computes what Icarus Verilog says the source does."""

import itertools
import operator
import random

import pytest

from pytest_hwgen import verilog
from pytest_hwgen.similarity.canonical import arithmetic, extract
from pytest_hwgen.similarity.canonical.circuit import Op
from pytest_hwgen.similarity.diagram.redraw import redraw
from pytest_hwgen.similarity.reading import in_yosys
from pytest_hwgen.simulation import icarus
from pytest_hwgen.system import process

OPERATORS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "lt": operator.lt,
    "div": operator.floordiv,
    "mod": operator.mod,
}
SHAPES = [
    *(
        f"({{}} {sign} {{}})"
        for sign in [*"++--*&|^<", "~^", ">=", "==", "!=", "<<", ">>", "&&", "||"]
    ),
    *(f"({sign}{{}})" for sign in "~-!&|^"),
    *(
        "({} ? {} : {})",
        "(s == 1 ? {} : s == 2 ? {} : {})",
        "{{{}, {}}}",
        "({} / 3'd4)",
        "({} % 3'd3)",
    ),
    *(
        "(16'h6b1d >> {})",
        "(a == 1 || a == 6 || a == 11 ? {} : {})",
        "(b == 0 ? 3'd5 : b == 3 ? 3'd6 : b == 9 ? {} : 3'd3)",
    ),
    *("((6'd1 << s) - 6'd1)", "(6'd9 - {})", "({} - 6'd9)", "({} + (a[0] ? {} : 4'd0))"),
    *("{{$signed({}) >>> s}}", "($signed({}) < $signed({}))", "{{$signed({}) * $signed({})}}"),
]
LEAVES = ["a", "a", "b", "b", "s", "a[0]", "b[3:2]", "4'd0", "4'd1", "4'd5", "4'd15", "6'd2"]
OUTPUTS = 60


def expression(chance, depth):
    if depth == 0 or chance.random() < 0.1:
        return chance.choice(LEAVES)
    return chance.choice(SHAPES).format(*(expression(chance, depth - 1) for _ in range(3)))


def run(circuit, inputs):
    values = [0]

    def bit(signal):
        return values[signal >> 1] ^ signal & 1

    def number(signals):
        return sum(bit(signal) << index for index, signal in enumerate(signals))

    for node in circuit.nodes[1:]:
        if node.op is Op.INPUT:
            values.append(inputs[node.detail[0]] >> node.detail[1] & 1)
        elif node.op is Op.WORD:
            values.append(OPERATORS[node.detail[0]](*map(number, arithmetic.operands(node))))
        elif node.op is Op.BIT:
            values.append(values[node.operands[0] >> 1] >> node.detail & 1)
        else:
            values.append(node.evaluate(bit, 1))
    return [number(circuit.outputs[f"y{index}"]) for index in range(OUTPUTS)]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_random_expressions(seed):
    chance = random.Random(seed)
    expressions = [expression(chance, chance.choice((2, 3, 4))) for _ in range(OUTPUTS)]
    names = ", ".join(f"y{index}" for index in range(OUTPUTS))
    body = "".join(f"assign y{index} = {text};\n" for index, text in enumerate(expressions))
    source = f"module top(input [3:0] a, b, input [1:0] s, output [5:0] {names});\n{body}endmodule"
    vectors = [
        {"a": chance.getrandbits(4), "b": chance.getrandbits(4), "s": n % 4} for n in range(60)
    ]
    steps = "".join(
        "a = {a}; b = {b}; s = {s}; #1 ".format(**v) + f"$display({names.replace(',', ',,')});\n"
        for v in vectors
    )
    bench = f"""module bench; reg [3:0] a, b; reg [1:0] s; wire [5:0] {names};
        top u(a, b, s, {names}); initial begin {steps} end endmodule"""
    with process.scratch() as folder:
        icarus.compile(folder, {"all.sv": f"{source}\n{bench}"}, "bench")
        lines = icarus.simulate(folder, process.Limits(cpu_s=10)).output.splitlines()

    circuit = in_yosys(extract.canonical, verilog.read_design(source))
    steps = zip(vectors, lines, strict=True)
    for form, (inputs, line) in itertools.product((circuit, redraw(circuit)), steps):
        results = zip(expressions, run(form, inputs), line.split(), strict=True)
        assert [text for text, ours, theirs in results if ours != int(theirs)] == [], inputs
