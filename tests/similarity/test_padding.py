"""Logic that never acts makes no new design, and logic that does act is kept."""

import re

import pytest

from pytest_hwgen import similarity, verilog
from pytest_hwgen.similarity.canonical import cells, extract
from pytest_hwgen.similarity.graph import Kind
from pytest_hwgen.similarity.padding.model import CircuitModel
from pytest_hwgen.similarity.padding.order import OrderedCircuit
from pytest_hwgen.similarity.reading import in_yosys

pytestmark = pytest.mark.slow

PORTS = "input clk, rst, en, go, input [7:0] a, b, c, input [31:0] u, v, w, output logic [7:0] y"
CLOCKED = "always @(posedge clk)"


def graph(body):
    source = f"module top({PORTS}); {body} endmodule"
    return similarity.load().graph(verilog.read_design(source, "top"))


def counter(name, width, last):
    step = f"{name} == {last} ? 0 : {name} + 1"
    return f"""reg [{width - 1}:0] {name};
        {CLOCKED} if (rst) {name} <= 0; else if (en) {name} <= {step};"""


# Each design passes `x` through PADDING, which drives `z`.
DESIGNS = {
    "adder": "wire [7:0] x = a + b; PADDING assign y = z;",
    "accumulator": f"wire [7:0] x = y + a; PADDING {CLOCKED} if (rst) y <= 0; else if (go) y <= z;",
    "machine": f"""reg [1:0] state; wire [7:0] x = state == 1 ? a : state == 2 ? a - b : 0; PADDING
        assign y = z;
        {CLOCKED} if (rst) state <= 0; else case (state)
          0: if (go) state <= 1; 1: state <= 2; default: if (en) state <= 0;
        endcase""",
}

NEVER = {
    "opposite comparisons": "wire never = a > b && b > a;",
    "a cycle of comparisons": "wire never = u < v && v < w && w < u;",
    "a square modulo 4": "wire never = a * a % 4 == 2;",
    "a square modulo 3": "wire [15:0] square = a * a; wire never = square % 3 == 2;",
    "a power": "wire [7:0] cube = a ** 3, rest = cube - a; wire never = rest[0];",
    "commutativity": "wire never = u + v != v + u;",
    "associativity": "wire never = (u + v) + w != u + (v + w);",
    "distributivity": "wire never = (u + v) * w != u * w + v * w;",
    "a difference of squares": "wire never = (u + v) * (u - v) != u * u - v * v;",
    "a widened square": "wire never = (a + b) * (a + b) != a * a + 2 * a * b + b * b;",
    "consecutive factors": "wire [31:0] product = u * (u + 1); wire never = product[0];",
    "sum and carries": "wire never = (u ^ v) + 2 * (u & v) != u + v;",
    "division": "wire never = b != 0 && 8'(a / b * b + a % b) != a;",
    "a remainder": "wire never = b != 0 && a % b >= b;",
    "a product's size": "wire [15:0] product = a * b; wire never = product == 16'd257;",
    "a count of ones": "wire never = $countones(a) + $countones(~a) != 8;",
    "a register at its reset value": f"""reg [7:0] r; wire never = r != 8'h5a;
        {CLOCKED} if (rst) r <= 8'h5a; else r <= r + (r[0] ? a : 0);""",
    "a flag that only a reset clears": f"reg never = 1; reg [3:0] r; {CLOCKED} if (rst) "
    "begin never <= 0; r <= 0; end else begin r <= r + never; never <= never | r[3]; end",
    "an asynchronous reset": """reg [1:0] r; wire never = r[0] == r[1];
        always @(posedge clk, posedge rst) if (rst) r <= 1; else if (en) r <= {r[0], r[1]};""",
    "two counters": f"{counter('p', 16, 50000)} {counter('q', 16, 50000)} wire never = p != q;",
    "counters up and down": f"""reg [7:0] p, q; wire never = 8'(p + q) != 0;
        {CLOCKED} if (rst) {{p, q}} <= 0; else if (en) begin p <= p + 1; q <= q - 1; end""",
    "a Gray counter": f"""reg [5:0] p, q; wire [5:0] n = p + 1; wire never = q != (p ^ p >> 1);
        {CLOCKED} if (rst) {{p, q}} <= 0; else if (en) begin p <= n; q <= n ^ n >> 1; end""",
    "past a modulus": f"{counter('n', 4, 9)} wire never = n == 13;",
    "past a large modulus": f"{counter('n', 10, 999)} wire never = n == 1010;",
    "two hot bits": f"""reg [5:0] r; wire never = r[1] & r[4];
        {CLOCKED} if (rst) r <= 1; else if (en) r <= {{r[4:0], r[5]}};""",
    "a Johnson counter": f"""reg [3:0] r; wire never = r == 4'b0101;
        {CLOCKED} if (rst) r <= 0; else if (en) r <= {{r[2:0], ~r[3]}};""",
    "an LFSR at zero": f"""reg [7:0] r; wire never = r == 0;
        {CLOCKED} if (rst) r <= 1; else r <= {{r[6:0], ^(r & 8'hb8)}};""",
    "a parity bit": f"reg [7:0] r; reg p; {CLOCKED} if (en) {{r, p}} <= {{a, ^a}}; "
    "wire never = ^r != p;",
    "a delayed contradiction": f"reg p, never; {CLOCKED} {{never, p}} <= {{p, a < b && a > b}};",
    "a retimed sum": f"reg [7:0] p, q, s; {CLOCKED} {{p, q, s}} <= {{a, b, a + b}}; "
    "wire never = 8'(p + q) != s;",
    "twin multiply-accumulators": f"""reg [15:0] p, q; wire never = p != q;
        {CLOCKED} if (rst) {{p, q}} <= 0; else begin p <= p * a + b; q <= q * a + b; end""",
    "another clock": "reg [3:0] r; always @(negedge go) r <= r + 2; wire never = r[0];",
    "a latch": "reg never; always @* if (en) never = a > b && a < b;",
}

PADDING = {
    **{kind: f"{text} wire [7:0] z = never ? a * c : x;" for kind, text in NEVER.items()},
    "a masked term": f"{NEVER['a square modulo 4']} wire [7:0] z = x + (a * c & {{8{{never}}}});",
    "a shift by zero": f"{NEVER['past a modulus']} wire [7:0] z = x << never;",
    "XORed in twice": "wire [7:0] k = a * c, t = x ^ k, z = t ^ 8'(a * (c + 1) - a);",
    "added and subtracted": "wire [7:0] z = x * 3 - x - x;",
    "a product and its quotient": "wire [7:0] z = 12'(x) * 12'd5 / 12'd5;",
    "a Gray code and back": """wire [7:0] g = x ^ x >> 1, h = g ^ g >> 1, i = h ^ h >> 2;
        wire [7:0] z = i ^ i >> 4;""",
    "a rotation and back": "wire [15:0] t = {x, x} << c[2:0], s = {2{t[15:8]}} >> c[2:0]; "
    "wire [7:0] z = s;",
    "equal computations": "wire [7:0] z = a > c ? x : (x ^ c) + 2 * (x & c) - c;",
    "a special case": "wire [7:0] z = x == a * c ? a * c : x;",
    "absorption": "wire [7:0] z = x | x & 8'(a * c) & {8{u > v}};",
    "the larger and the smaller": "wire [7:0] z = (x > c ? x : c) + (x > c ? c : x) - c;",
    "a shadow pipeline": f"""reg [7:0] p, q; reg [1:0] valid; wire [7:0] z = valid[1] ? q : x;
        {CLOCKED} begin p <= a * c; q <= p + q; end
        {CLOCKED} begin valid <= rst ? 0 : {{valid[0], valid[1] & go}}; end""",
    "a memory of zeros": f"""reg [7:0] m [8]; wire [7:0] z = x | m[c[2:0]];
        {CLOCKED} if (en) m[a[2:0]] <= m[b[2:0]] & c;""",
    "a large memory that is never read": f"""{NEVER["two hot bits"]} reg [7:0] m [1024];
        {CLOCKED} m[u[9:0]] <= a; wire [7:0] z = never ? m[v[9:0]] : x;""",
    "a large memory that is never written": f"""{NEVER["opposite comparisons"]} reg [7:0] m [1024];
        initial for (int i = 0; i < 1024; i++) m[i] = 0;
        {CLOCKED} if (never) m[u[9:0]] <= a; wire [7:0] z = x ^ m[v[9:0]];""",
}


@pytest.mark.parametrize("kind", PADDING)
@pytest.mark.parametrize("design", DESIGNS)
def test_padding_leaves_the_graph_as_it_was(design, kind):
    plain = graph(DESIGNS[design].replace("PADDING", "wire [7:0] z = x;"))
    assert graph(DESIGNS[design].replace("PADDING", PADDING[kind])) == plain


def pipeline(stage):
    return f"""reg [7:0] p, q; reg [1:0] valid; assign y = valid[1] ? q : 0;
        {CLOCKED} begin p <= {stage}; q <= p + c; valid <= rst ? 0 : {{valid[0], en}}; end"""


def machine(more_states="", output="state == 2"):
    return f"""reg [2:0] state; assign y = {output};
        {CLOCKED} if (rst) state <= 0; else case (state)
          0: if (go) state <= 1; 1: state <= 2; 2: state <= en ? 3 : 4; 3: state <= 4;
          4: state <= 0; {more_states} default: state <= 0;
        endcase"""


WOVEN = {
    "masked by the reset": (
        f"{CLOCKED} y <= rst ? 0 : a + b;",
        f"wire [7:0] t = rst ? a * b : a; {CLOCKED} y <= rst ? 0 : t + b;",
    ),
    "masked at the output": (
        "assign y = en ? a + b : c;",
        "wire [7:0] t = a ^ (b * c & {8{!en}}); assign y = en ? t + b : c;",
    ),
    "masked by a comparison": (
        "assign y = u > v ? a - b : c;",
        "wire [7:0] t = v > u ? a / b : a; assign y = u > v ? t - b : c;",
    ),
    "masked two cycles later": (pipeline("a + b"), pipeline("en ? a + b : a * b")),
    "masked by an enable": (
        f"{CLOCKED} if (en) y <= a + b;",
        f"wire [7:0] t = a + (en ? 0 : c * c); {CLOCKED} if (en) y <= t + b;",
    ),
    "consensus": (
        "assign y = a & b | ~a & c;",
        "assign y = a & b | b & c | ~a & c;",
    ),
    "a second adder": (
        "assign y = a + b;",
        "assign y = en ? (a ^ b) + 2 * (a & b) : a + b;",
    ),
    "a second multiplier": (
        "assign y = a * b;",
        """logic [7:0] t; assign y = c > 9 ? t : a * b;
        always_comb begin t = 0; for (int i = 0; i < 8; i++) if (b[i]) t += a << i; end""",
    ),
    "a key on both sides of a register": (
        f"{CLOCKED} y <= a + b;",
        f"reg [7:0] p, k; {CLOCKED} begin p <= a + b ^ a * c; k <= a * c; end assign y = p ^ k;",
    ),
    "a duplicated counter": (
        f"{counter('p', 8, 199)} assign y = p;",
        f"{counter('p', 8, 199)} {counter('q', 8, 199)} assign y = {{p[7:4], q[3:0]}};",
    ),
    "an inverted copy of a register": (
        f"{CLOCKED} if (rst) y <= 0; else y <= y + a;",
        f"""reg [7:0] p, q; assign y = en ? p : ~q;
        {CLOCKED} if (rst) {{p, q}} <= 255; else begin p <= p + a; q <= q - a; end""",
    ),
    "three registers and a vote": (
        f"{CLOCKED} y <= rst ? 0 : y + a;",
        f"""reg [7:0] p, q, r; assign y = p & q | q & r | p & r;
        {CLOCKED} {{p, q, r}} <= rst ? 0 : {{p + a, q + a, r + a}};""",
    ),
    "states that are never entered": (
        machine(),
        machine("5: state <= 6; 6: state <= a < b ? 5 : 1;", "state == 2 || state == 6"),
    ),
    "a clock gate that is always open": (
        f"{CLOCKED} y <= a;",
        "wire gated = clk & (a <= b || a > b); always @(posedge gated) y <= a;",
    ),
}


@pytest.mark.parametrize("kind", WOVEN)
def test_padding_that_is_woven_into_a_design_is_removed(kind):
    plain, padded = WOVEN[kind]
    assert graph(padded) == graph(plain)


RARE = {
    "one value": "wire rare = u == 32'hdeadbeef;",
    "a product": "wire [63:0] product = u * v; wire rare = product == 64'd65521 * 64'd4294967291;",
    "an overflow": "wire rare = u + 1 < u;",
    "a near identity": "wire rare = (u + v) * w != u * w + v * w + (u == 32'h12345678);",
    "a lost carry": "wire [7:0] s = a + b; "
    "wire rare = &a && &b && 16'(s * c) != 16'(a * c + b * c);",
    "a late count": f"{counter('n', 32, 4000000000)} wire rare = n == 3999999999;",
    "a last count": f"{counter('n', 4, 9)} wire rare = n == 9 && u == 77;",
    "counters that part": f"{counter('p', 20, 900000)} {counter('q', 20, 900001)} "
    "wire rare = p != q;",
    "a sequence": f"reg [31:0] p; reg rare; {CLOCKED} begin p <= u; "
    "rare <= !rst && (rare || p == 32'hcafe && u == 32'hf00d); end",
    "the first cycle": f"reg rare = 1; {CLOCKED} rare <= 0;",
    "the cycle after a reset": f"reg rare; {CLOCKED} rare <= rst;",
    "two clocks": f"reg p, q; {CLOCKED} p <= !p; always @(posedge go) q <= !q; wire rare = p != q;",
}


@pytest.mark.parametrize("kind", RARE)
def test_a_rare_condition_is_kept(kind):
    kept = graph(f"{RARE[kind]} assign y = rare ? a * c : a + b;")
    assert similarity.load().compare(kept, graph("assign y = a + b;")) < 0


@pytest.mark.parametrize("kind", ["a square modulo 3", "two hot bits", "a Gray counter"])
def test_no_name_or_order_changes_what_the_solver_is_asked(kind):
    """Equal graphs get equal queries, and so equal results at the edge of any budget."""
    items = [NEVER[kind], "wire [7:0] k = a * c, x = a + b;", "assign y = never ? k : x;"]
    source = f"module top({PORTS}); {' '.join(items)} endmodule"
    moved = f"module top({PORTS}); {items[1]} {items[0]} {items[2]} endmodule"
    moved = moved.replace("a * c", "c * a").replace("rst", "clear")
    moved = re.sub(r"(?<!')\ba\b", "zz", moved)
    systems = []
    for text in (source, moved):
        circuit = cells.read(in_yosys(extract.flattened, verilog.read_design(text)))
        system = CircuitModel(OrderedCircuit(circuit), clocked=True).system
        systems.append((system.graph.gates, system.flops, system.start, system.ports))
    assert systems[0] == systems[1]


def test_a_reset_is_known_by_what_it_does():
    ring = NEVER["two hot bits"].replace("if (rst)", "if (!go)")
    assert graph(f"{ring} assign y = never ? a * b : a + b;") == graph("assign y = a + b;")


def test_a_counter_stays_whole_though_some_of_its_gates_never_act():
    wide, narrow = (graph(f"{counter('n', size, 5)} assign y = n;") for size in (16, 3))
    assert wide == narrow
    assert Kind.COUNTER in {vertex.kind for vertex in wide.vertices}
    assert Kind.FLOP not in {vertex.kind for vertex in wide.vertices}


def adder(block):
    """A 16-bit adder of four blocks. Each computes `out` and `s` from `x`, `z` and `in`."""
    return f"""module top(input [15:0] a, b, input cin, output [16:0] y);
      wire [4:0] carry; assign carry[0] = cin; assign y[16] = carry[4];
      for (genvar n = 0; n < 4; n++) begin : blocks
        wire [3:0] x = a[4 * n +: 4], z = b[4 * n +: 4], p = x ^ z, g = x & z, s;
        wire in = carry[n], out; assign carry[n + 1] = out; assign y[4 * n +: 4] = s;
        {block}
      end
    endmodule"""


CHAIN = "wire [4:0] k = {g | p & k[3:0], in}; assign s = p ^ k[3:0];"
WORD = "wire [4:0] k = x + z + in; assign s = k[3:0];"
ADDERS = {
    "ripple": f"{CHAIN} assign out = k[4];",
    "skip": f"{CHAIN} assign out = &p ? in : k[4];",
    "skip by OR": f"{CHAIN} assign out = k[4] | &p & in;",
    "blocks": f"{WORD} assign out = k[4];",
    "blocks with a skip": f"{WORD} assign out = &p ? in : k[4];",
    "blocks with a skip by OR": f"{WORD} assign out = k[4] | &(x | z) & in;",
    "select": "wire [4:0] low = x + z, high = x + z + 1; assign {out, s} = in ? high : low;",
    "lookahead": f"{CHAIN} assign out = g[3] | p[3] & g[2] "
    "| &p[3:2] & g[1] | &p[3:1] & g[0] | &p & in;",
}


def test_an_adders_redundancy_is_its_architecture():
    scorer = similarity.load()
    hashes = {
        name: scorer.graph(verilog.read_design(adder(block))).hash for name, block in ADDERS.items()
    }
    assert [name for name, own in hashes.items() if list(hashes.values()).count(own) > 1] == []
