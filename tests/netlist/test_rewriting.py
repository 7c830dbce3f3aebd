"""Legal constructs that Yosys alone can't read. Expected values come from Python."""

import pytest
from two_bytes import INPUTS, design, outputs

from pytest_hwgen.netlist import Refused, elaborated
from pytest_hwgen.netlist.lowering import lower
from pytest_hwgen.similarity.reading import structure

pytestmark = pytest.mark.slow


def lowest(a, b=0):
    return (a & -a).bit_length() - 1 if a else 8


def comb(statements, declarations=""):
    return f"{declarations} always @* begin {statements} end"


STATES = "typedef enum bit [1:0] {P = 2, Q = 0, R = 3} state_e; state_e s;"
CASES = {
    "repeat": (comb("y = a; repeat (3) repeat (2) y = y + b;"), lambda a, b: a + 6 * b),
    "repeat at the count's own width": (
        comb("y = 0; repeat (a[1:0] + b[1:0]) y = y + 3;"),
        lambda a, b: 3 * ((a + b) % 4),
    ),
    "repeat a negative count": (
        comb("y = 0; repeat ($signed(a[2:0])) y++;"),
        lambda a, b: 0 if a & 4 else a & 3,
    ),
    "do": (
        comb("y = a; i = 5; do begin y += b; i++; end while (i < 3);", "int i;"),
        lambda a, b: a + b,
    ),
    "forever": (comb("y = 0; forever begin if (y == 8 || a[y]) break; y++; end"), lowest),
    "disable": (
        """integer i; always @* begin : search y = 8;
        for (i = 0; i < 8; i = i + 1) if (a[i]) begin y = i; disable search; end end""",
        lowest,
    ),
    "disable as continue and break": (
        comb("""y = 0; begin : all for (int i = 0; i < 8; i++) begin : turn
            if (!a[i]) disable turn; for (int j = 0; j < 2; j++) if (b[i] && j) disable all;
            y[i] = 1; end y = ~y; end"""),
        lambda a, b: a % (1 << lowest(a & b)) if a & b else ~a,
    ),
    "exit by the index": (
        comb("y = 8; for (i = 0; i < 8; i++) if (a[i]) begin y = i; i = 8; end", "int i;"),
        lowest,
    ),
    "while with a break": (
        comb(
            "i = 0; y = 8; while (i < 8) begin if (a[i]) begin y = i; break; end i++; end", "int i;"
        ),
        lowest,
    ),
    "while bits are left": (
        comb("w = a; y = 0; while (w != 0) begin w &= w - 1; y++; end", "logic [7:0] w;"),
        lambda a, b: a.bit_count(),
    ),
    "a bound from an input": (
        comb("y = 0; for (int i = 0; i < a[3:0]; i++) y += b;"),
        lambda a, b: a % 16 * b,
    ),
    "a start from an input": (
        comb("y = 0; for (int i = a[2:0]; i < 8; i++) y[i] = b[i];"),
        lambda a, b: b >> a % 8 << a % 8,
    ),
    "a constant function beside such a loop": (
        comb(
            "y = N; for (int i = 0; i < a[0]; i++) y++;",
            """function int log2(int n); for (log2 = 0; n > 1; n /= 2) log2++; endfunction
            localparam N = log2(1024);""",
        ),
        lambda a, b: 10 + a % 2,
    ),
    "a long loop with a fixed bound": (
        comb("y = a; for (int i = 0; i < 5100; i++) if (i == 5099) y = b;"),
        lambda a, b: b,
    ),
    "enum methods": (
        comb("s = state_e'(a[1:0]); y = {s.next(), s.prev, s.next().next(), s.last()};", STATES),
        lambda a, b: [0b11_10_10_11, 0b00_00_11_11, 0b00_11_11_11, 0b10_00_00_11][a % 4],
    ),
    "$cast": (
        comb("s = P; if (b[0]) $cast(s, a[1:0]); else s = R; y = s;", STATES),
        lambda a, b: [0, 2, 2, 3][a % 4] if b % 2 else 3,
    ),
    "$cast in a condition": (
        comb(
            """s = P; y = 0; if (!$cast(s, a[1:0])) y = 4; else y = {s, 3'b0};
            if (b[7]) y += 64; else if ($cast(s, b[1:0])) y += s;""",
            STATES,
        ),
        lambda a, b: [0, 4, 16, 24][a % 4] + (64 if b > 127 else [0, 0, 2, 3][b % 4]),
    ),
    "alias": (
        """wire [7:0] p, q, r, s, t = b, u; alias p = q; alias r = p = s; alias u = t;
        assign q = a + u; always @* y = r + s;""",
        lambda a, b: 2 * (a + b),
    ),
    "primitive": (
        """wire [1:0] w; choose u(w[0], a[0], a[1], b[0]); choose (w[1], b[0], a[1], a[2]);
        always @* y = w; endmodule
        primitive choose(output z, input s, input p, input q);
            table 0 0 ? : 0; 01b : 1; 1 ? 0 : 0; 1 ? 1 : 1; x 1 1 : 1; endtable
        endprimitive module unused;""",
        lambda a, b: (b & 1 if a & 1 else a >> 1 & 1) + 2 * (a >> 1 + (b & 1) & 1),
    ),
    "array reductions": (
        comb(
            "foreach (v[i]) v[i] = a[i]; y = {v.sum(), v.xor, v.or(), v.sum() with (5'(item))};",
            "logic v [8];",
        ),
        lambda a, b: a.bit_count() % 2 * 192 + bool(a) * 32 + a.bit_count(),
    ),
    "inout": (
        comb(
            "y = a; w = b; swap(y, w); swap(.q(w), .p(y)); swap(y, w);",
            """logic [7:0] w; task automatic swap(inout [7:0] p, q);
            logic [7:0] old = p; p = q; q = old + 1; endtask""",
        ),
        lambda a, b: b + 1,
    ),
    "ref": (
        comb(
            "y = a; add(y, b);",
            """function automatic void add(ref logic [7:0] to, input [7:0] n); to += n;
            endfunction""",
        ),
        lambda a, b: a + b,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_construct_gets_a_netlist_gates_and_a_graph(name):
    body, model = CASES[name]
    subject, expected = design(body), [model(a, b) % 256 for a, b in INPUTS]
    gates = lower(subject, undriven_is_free=False)
    pairs = [(a, b) for a in range(256) for b in (0, 37, 255 - a)]
    sources = {
        node: sum((pair[port] >> bit & 1) << n for n, pair in enumerate(pairs))
        for port in (0, 1)
        for bit, node in enumerate(gates.inputs["ab"[port]])
    }
    values = gates.evaluate(sources, (1 << len(pairs)) - 1)
    for n, pair in enumerate(pairs):
        y = sum((values[literal] >> n & 1) << bit for bit, literal in enumerate(gates.outputs["y"]))
        assert y == model(*pair) % 256, pair
    assert outputs(elaborated(subject)) == expected
    assert structure(subject).hash


def test_a_bound_holds_for_every_state_and_not_only_the_initial_one():
    counting = design(
        """logic [7:0] n = 0, t; always @(posedge clk) begin
        n <= a; t = 0; for (int i = 0; i < n[3:0]; i++) t++; y <= t; end"""
    )
    assert outputs(elaborated(counting))[1:] == [a % 16 for a, _ in INPUTS[:-1]]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (comb("y = a; while (y[0]) y = y | b;"), "a loop that ends on data"),
        (comb("y = 0; for (int i = 0; i < {a, b}; i++) y = ~y;"), "a loop that ends on data"),
        (comb("y = a; while (y[0]) y >>= 1; y = y * $sqrt(b);"), "Yosys says"),
        (
            comb(
                "y = a; twice(y);",
                "function automatic void twice(ref logic [7:0] r); r++; r += y; endfunction",
            ),
            "`ref` argument of twice",
        ),
        (
            comb("for (int i = 0; i < 8; i++) begin : t if (a[i]) disable t; y = i; break; end"),
            "disable t",
        ),
    ],
)
def test_what_cannot_be_rewritten_is_named(body, reason):
    with pytest.raises(Refused, match=reason):
        lower(design(body), undriven_is_free=True)


def test_both_edges_of_a_clock_make_two_flops_for_each_bit():
    both = design("always @(posedge clk or negedge clk) y <= a;")
    assert len(lower(both, undriven_is_free=False).storage) == 16
