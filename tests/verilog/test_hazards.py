"""Code that some version of Icarus gets wrong. Expected values come from Python.

tests/netlist/test_fallback.py has more cases, and those of races between plain signals.
"""

import pytest
from two_bytes import HEADER, INPUTS, design, outputs

from pytest_hwgen import netlist, verilog
from pytest_hwgen.core.design import Interface

PAIR = "logic [7:0] m [2]; always_comb begin m[0] = a; m[1] = b;"
HALVES = "typedef struct packed {logic [1:0] h, l;} t;"
HALF = "endmodule module sub(input [8:0] i, output [7:0] o); assign o = i >> 1;"
COUNT = "function automatic int f(int p); int n; {} return n; endfunction assign y = f(a);"
WIDENS = """function automatic int f(int n, logic signed [7:0] m); {} endfunction
localparam int K = f(-8, 3); assign y = a + K[31:24];"""

MISREAD = {
    "ref argument": (
        """task automatic t(ref logic [7:0] q); q += b; endtask
        always @(posedge clk) begin y = a; t(y); end""",
        lambda a, b: a + b,
    ),
    "void function": (
        "function void f(); y = a + b; endfunction always_comb f();",
        lambda a, b: a + b,
    ),
    "signed division in a constant function": (
        """function automatic int f(int n); logic signed [15:0] m; m = -100; return m / n;
        endfunction function automatic int g(int n); return f(n); endfunction
        localparam int K = g(7); assign y = a + K;""",
        lambda a, b: a - 14,
    ),
    "signed shift in a constant function": (
        WIDENS.format("return n * m >>> 4;"),
        lambda a, b: a - 1,
    ),
    "sign of a sum in a constant function": (
        WIDENS.format("return n + m < 0 ? -1 : 0;"),
        lambda a, b: a - 1,
    ),
    "cast in a constant function": (WIDENS.format("return n / 32'(m);"), lambda a, b: a - 1),
    "string parameter": (
        'localparam string S = "abcd"; always_comb y = S[1] + a;',
        lambda a, b: ord("b") + a,
    ),
    "parameter that wraps": ("localparam P = 4'd3 - 4'd5; assign y = P + a;", lambda a, b: a + 14),
    "bits of an array": ("logic [3:0] m [5]; assign y = a + $bits(m);", lambda a, b: a + 20),
    "size of an element": ("logic [2:0][3:0] m; assign y = a + $size(m[0]);", lambda a, b: a + 4),
    "nested struct": (
        f"{HALVES} struct packed {{t p, q;}} s; assign s = a; assign y = s.p.l;",
        lambda a, b: a >> 4 & 3,
    ),
    "member with an offset": (
        "struct packed {logic [4:1] h, l;} s; assign s = a; assign y = s.h[2:1];",
        lambda a, b: a >> 4 & 3,
    ),
    "pattern with wide items": (
        "logic [1:0][3:0] m; assign m = '{a, b}; assign y = m;",
        lambda a, b: a << 4 | b & 15,
    ),
    "copy of an array": (
        "wire [7:0] m [2], n [1:0]; assign m[0] = a, m[1] = b, n = m, y = n[0];",
        lambda a, b: b,
    ),
    "array of a typedef": (
        "typedef logic [7:0] r [2]; r m [3]; assign m[2][1] = a; assign y = m[2][1];",
        lambda a, b: a,
    ),
    "index that wraps": (
        f"{PAIR} y = m[a[0] + 1'b1]; end",
        lambda a, b: a if a & 1 else b,
    ),
    "index that may wrap": (
        f"{PAIR} y = m[b[0] ? a[0] + 1'b1 : 1'b0]; end",
        lambda a, b: b if b & ~a & 1 else a,
    ),
    "constant branch": (
        "localparam P = 0; logic [7:0] t; always @* if (P) t = b; else t = 3; assign y = t + a;",
        lambda a, b: a + 3,
    ),
    "constant choice": (
        "localparam P = 0; logic [7:0] t; always @* t = P ? b : 3; assign y = t + a;",
        lambda a, b: a + 3,
    ),
    "update of a fixed word": (f"{PAIR} m[0] -= b; y = m[0]; end", lambda a, b: a - b),
    "update of part of a word": (f"{PAIR} m[0][3:0] ^= 5; y = m[0]; end", lambda a, b: a ^ 5),
    "shift by a wider amount": (
        "logic [2:0] s; always_comb begin s = a; s >>= b; y = s; end",
        lambda a, b: (a & 7) >> b,
    ),
    "array port": (
        """logic [7:0] m [2]; sub u(a, m); assign y = m[1]; endmodule
        module sub(input [7:0] i, output logic [7:0] o [2]); always_comb o[1] = i;""",
        lambda a, b: a,
    ),
    "sum on a wider port": (f"sub u(a + b, y); {HALF}", lambda a, b: a + b >> 1),
    "sign on a wider port": (f"sub u($signed(a), y); {HALF}", lambda a, b: a >> 1 | a & 128),
    "ones on a port": (f"sub u('1, y); {HALF}", lambda a, b: 255),
    "int that starts at zero": (
        COUNT.format("for (int i = 0; i < 8; i++) n += p[i];"),
        lambda a, b: a.bit_count(),
    ),
    "int that is not always set": (
        COUNT.format("if (p > 99) n = 1; n++;"),
        lambda a, b: 1 + (a > 99),
    ),
    "defaults in an interface": (
        """bus u(); always_comb begin u.p = 0; u.p = a; y = u.q; end
        always_comb begin u.q = 0; u.q = u.p + b; end""",
        lambda a, b: a + b,
    ),
}
# Yosys may not build these, so only their detection is tested here.
MORE = [
    "always_comb begin y = 0; repeat (a[1:0]) y += b; end",
    "always_comb begin y = a; forever begin if (y < 10) break; y -= 10; end end",
    "always_comb y = $isunknown(a & b);",
    'string s = "abcd"; assign y = s[a[1:0]];',
    "assign y = ones::f(a);",
]
ORDINARY = [
    WIDENS.format("n = n * m; return n >>> 4;"),
    "function automatic int f(int n); return -100 / n; endfunction assign y = a + f(7);",
    "localparam P = 0; always @* if (P) y = a; else y = b;",
    f"{PAIR} m[a[0]] += b; y = m[b[0] + 1 - 1] + $size(m); end",
    "logic [2:0] s; always_comb begin s = a; s >>= 1; s /= 3; y = s; end",
    f"{HALVES} t s; assign s = a; assign y = s.l + $bits(s.h);",
    "localparam N = 4, M = N * 2 - 1; localparam [3:0] K = 4'd1 + 4'd2; assign y = M + K;",
    f"sub u({{1'b0, a}} + b, y); {HALF}",
    f"sub u(a, y); {HALF}",
    COUNT.format("n = 0; for (int i = 0; i < 8; i++) if (p[i]) n++;"),
    "always_comb begin y = 0; repeat (8) y += b; end",
]
SHARED = """interface bus; logic [7:0] p, q; endinterface
package ones; function automatic int f(int x); f += x; endfunction endpackage"""


def checked(bodies):
    replies = [f"{SHARED} {HEADER} {body} endmodule" for body in bodies]
    return verilog.check_replies(replies, Interface("top", design("").ports, HEADER))


def test_only_what_icarus_gets_wrong_is_marked():
    bodies = [*(body for body, _ in MISREAD.values()), *MORE, *ORDINARY]
    for body, found in zip(bodies, checked(bodies), strict=True):
        assert found.needs_netlist == (body not in ORDINARY), body


@pytest.mark.slow
@pytest.mark.parametrize("name", MISREAD)
def test_the_netlist_does_what_the_source_means(name):
    body, model = MISREAD[name]
    assert outputs(netlist.elaborated(*checked([body]))) == [model(a, b) % 256 for a, b in INPUTS]
