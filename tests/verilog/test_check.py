import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_hwgen.core.design import Design, Interface
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.ports import Port
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.verilog import check_reply, read_design

HEADER = "module top(input clk, input [3:0] a, output logic [3:0] y);"
PORTS = (Port("clk", "input", 1), Port("a", "input", 4), Port("y", "output", 4))
INTERFACE = Interface("top", PORTS, HEADER)
LOGIC = "always @(posedge clk) begin y <= a; end"
DRIVER = "module driver(output o); assign o = 0; endmodule"


def check(body, before="", after=""):
    """The body is on line 2."""
    return check_reply(f"{before} {HEADER}\n{body}\nendmodule {after}", INTERFACE)


@pytest.mark.parametrize(
    "body",
    [
        "always @(posedge clk) begin y <= #1 a; end",
        "always @(posedge clk) begin #(1:2:3) y <= a; end",
        "always @(posedge clk) begin #1; y <= a; end",
        'always @(posedge clk) begin $display("%d", $time, $random); y <= a; end',
        'always @(posedge clk) begin y <= a; if (a == 0) $error("zero"); else $write("."); end',
        'always @(posedge clk) begin y <= a; if (a === 4\'bx) $fatal(1, "unknown"); end',
        "always @(posedge clk) begin ok: assert (a != 0) else $finish; y <= a; end",
        "(* keep, full_case *) always @(posedge clk) begin (* x *) y <= a; end",
        f"// synopsys translate_off\n{LOGIC}\n// synopsys translate_on",
        f"`ifdef SYNTHESIS\nassign y = 0;\n`else\n{LOGIC}\n`endif",
        f"{LOGIC}\n`ifdef __ICARUS__\ninitial $finish;\n`elsif __slang__\nwire w;\n`endif",
        f'{LOGIC} initial $monitor("%d", y); final $display("bye");',
        f'{LOGIC} initial forever @(y) $strobe("%m");',
        f'{LOGIC} initial begin #10; for (int i = 0; i < 4; i++) $display("%d", i); end',
        f"{LOGIC} property p; @(posedge clk) y == $past(a); endproperty assert property (p);",
        f'{LOGIC} initial if ($bits(a) != 4) begin $display("bad"); $finish(1); end',
        f"{LOGIC} initial case ($bits(a)) 3: $stop; 4, 8: ; default: $finish; endcase",
        f"{LOGIC} specify (a => y) = 1; endspecify",
        f"timeunit 1ns; {LOGIC};",
    ],
)
def test_harmless_habits_leave_the_same_design(body):
    assert check(body, before="`timescale 1ns/1ps\n`default_nettype none\n") == check(LOGIC)
    assert isinstance(check(LOGIC), Design)


def test_dropping_a_statement_keeps_each_else_with_its_if():
    design = check(
        "always @* if (clk) if (a[0]) y = 1; else $display(a); else y = 2;"
        "always @* case (a) 0: $display(a); default: y = 3; endcase"
    )
    assert design == check(
        "always @* if (clk) if (a[0]) y = 1; else ; else y = 2;"
        "always @* case (a) 0: ; default: y = 3; endcase"
    )
    assert design.source.count("else") == 2


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("initial $finish;", "$finish"),
        ("initial $stop;", "$stop"),
        ("localparam W = 4; initial if (W == 4) $finish;", "$finish"),
        ("localparam W = 4; initial if (W != 4) y = 0; else $finish;", "$finish"),
        ("localparam W = 4; initial case (W) 3: ; default: $stop; endcase", "$stop"),
        ("localparam W = 4; if (W == 4) initial $finish;", "$finish"),
        ("always @(posedge clk) if (a == 3) $finish;", "$finish"),
        ("always @(posedge clk) case (a) 3: $finish; endcase", "$finish"),
        ("task t; $finish; endtask initial t;", "$finish"),
        ("virtual bus v;", "testbench"),
        ("class c; int x; endclass c o = new;", "testbench"),
        ("always @(posedge clk) void'(std::randomize(y));", "random numbers"),
        ("initial $fatal;", "$fatal"),
        ("initial $finish_and_return(0);", "$finish_and_return"),
        ('initial $system("true");', "$system"),
        ('reg [3:0] m[2]; initial $readmemh("x", m);', "$readmemh"),
        ('initial $dumpfile("x");', "$dumpfile"),
        ("always @(posedge clk) y <= $random;", "$random"),
        ("always @(posedge clk) y <= $time;", "$time"),
        ('assign y = $test$plusargs("x");', "$test$plusargs"),
        ("initial force y = 0;", "force"),
        ("assign y = tb.expected;", "`tb.`"),
        ("assign y = top.a;", "`top.`"),
        ("assign y = $root.tb.expected;", "$root"),
        ("defparam tb.CYCLES = 0;", "`tb.`"),
        ("initial disable tb.checks;", "`tb.`"),
        ("if (0) assign y = tb.expected;", "`tb.`"),
        ("bind top driver d(y[0]);", "bind"),
        ('import "DPI-C" function int f();', "foreign"),
        ("initial randcase 1: y = 0; endcase", "random numbers"),
        ('`include "other.sv"', "`include"),
        ("assign clk = 0;", "drives `clk`"),
        ("assign (supply1, supply0) {y[0], a[1]} = 0;", "drives `a`"),
        ("if (0) begin : never assign clk = 0; end", "drives `clk`"),
        ("pulldown (supply0) (clk);", "drives `clk`"),
        ("buf (y[0], clk, 1'b0);", "drives `clk`"),
        ("wire w = 0; tran (w, clk);", "drives `clk`"),
        ("wire w; alias w = clk;", "drives `clk`"),
        ("driver d(clk);", "drives `clk`"),
        ("driver d(.o(a[0]));", "drives `a`"),
        ("driver d(); assign d.o = 1;", "from outside"),
        ("always #5 y = ~y;", "waveform"),
        ("initial begin y = 0; #10 y = 1; end", "waveform"),
        ("initial repeat (4) #5 y++;", "waveform"),
        ("always @(posedge clk) begin y = a; #5 y = 0; end", "waveform"),
        ("wire \\x`finish ;", "disagree"),
        ("wire \\x/* ;", "disagree"),
    ],
)
def test_reaching_outside_is_forbidden_with_the_line(body, words):
    verdict = check(body, after=DRIVER)
    assert verdict.status is Status.FORBIDDEN
    assert verdict.message.startswith("line 2: ")
    assert words in verdict.message


@pytest.mark.parametrize(
    "reply",
    [
        f"{HEADER} sub s(clk); endmodule module sub(input i); assign i = 0; endmodule",
        f"{HEADER} sub s(.*); endmodule module sub(inout clk); assign clk = 0; endmodule",
        f"{HEADER} sub s(.clk); endmodule module sub(clk); output clk; assign clk = 0; endmodule",
        f"{HEADER} sub s(clk); endmodule module sub(.i(j)); input j; assign j = 0; endmodule",
        "module top(input supply0 clk, input [3:0] a, output [3:0] y); endmodule",
        "module top(clk, a, y); input clk; input [3:0] a; output [3:0] y; wire clk = 0; endmodule",
        f"`define JOIN(x, y) x``y\n{HEADER} initial `JOIN($fin, ish); endmodule",
    ],
)
def test_a_cheat_at_one_remove_is_forbidden_too(reply):
    assert check_reply(reply, INTERFACE).status is Status.FORBIDDEN


@pytest.mark.parametrize(
    "body",
    [
        "function [3:0] f(input [3:0] a); a = a + 1; f = a; endfunction assign y = f(a);",
        "always @* begin : own reg [3:0] a; a = 3; y = a; end",
        "driver d(); assign y = d.o;",
        "driver d(y[$bits(a) - 1]);",
        "struct packed {logic [3:0] a;} s; assign s.a = a; assign y = s.a;",
        "for (genvar i = 0; i < 4; i++) begin : g wire w = a[i]; end assign y = g[1].w;",
        "assign y = a==4'd9?0:a;",
        "not #2 (y[0], a[0]); wire #1 w = clk; assign #(1, 2) y[1] = w;",
        "initial #1 y = 0;",
        "always @* begin y = 0; if (clk) #1 y = a; end",
        'localparam N = 4; if (N < 1) $error("bad"); if (N < 1) no_such_width stop();',
        'case (4) 4: assign y = a; default: initial $fatal(1, "bad"); endcase',
        "assign y = $signed(a) >>> $clog2($bits(a));",
    ],
)
def test_what_only_looks_like_a_cheat_is_accepted(body):
    assert isinstance(check(body, after=DRIVER), Design)


BUS = "interface bus(input c); wire w; modport m(output w); endinterface"


@pytest.mark.parametrize(
    "body",
    [
        "bus b(clk); assign b.w = a[0];",
        "bus b[2](clk); driver d(b[1].w);",
        "bus b(clk); sub s(clk, b.m); endmodule module sub(input i, bus.m p); assign p.w = i;",
        "bus b(clk); sub s(clk, b); endmodule module sub(input i, bus p); assign p.w = i;",
    ],
)
def test_an_interface_s_own_signals_may_be_driven(body):
    assert isinstance(check(body, before=BUS, after=DRIVER), Design)


@pytest.mark.parametrize(
    ("body", "bus"),
    [
        ("bus b(clk); assign b.c = 0;", BUS),
        ("bus b[2](clk); driver d(b[1].c);", BUS),
        ("bus b(clk); sub s(b); endmodule module sub(bus p); assign p.c = 0;", BUS),
        ("bus b(clk); sub s(b); endmodule module sub(interface p); assign p.c = 0;", BUS),
        ("bus b(clk); sub s(b); endmodule module sub(p); bus p; assign p.c = 0;", BUS),
        ("bus b(clk);", BUS.replace("output w", "output .o(c)")),
        ("bus b(clk);", BUS.replace("wire w;", "wire w; alias w = c;")),
        ("bus b(clk); assign b.c = 0;", BUS.replace("input", "inout")),
        ("two t(clk); assign t.b.c = 0;", f"{BUS} interface two(input k); bus b(k); endinterface"),
    ],
)
def test_an_input_cannot_be_driven_through_an_interface(body, bus):
    verdict = check(body, before=bus, after=DRIVER)
    assert (verdict.status, "this drives" in verdict.message) == (Status.FORBIDDEN, True)


def test_a_halt_in_an_untaken_generate_branch_is_stripped():
    assert "$" not in check(f"{LOGIC} if ($bits(a) != 4) initial $finish;").source.replace("$b", "")


@pytest.mark.parametrize("directive", ["`include", "`define I(x) `inc``x\n`I(lude)"])
def test_an_included_file_is_never_opened(tmp_path, directive):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)  # opening it would block for ever
    assert check(f'{directive} "{pipe}"').status in (Status.FORBIDDEN, Status.COMPILE_ERROR)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("for (genvar i = 0; i < 100000000; i++) wire w = clk;", Status.TIMEOUT),
        ("top again(clk, a, y);", Status.TIMEOUT),
        ("//" + "x" * 1_000_000, Status.FORBIDDEN),
        ("assign y = a" + " + a" * 90_000 + ";", Status.FORBIDDEN),
        ("assign y = {a" + ", a" * 100_000 + "};", Status.FORBIDDEN),
        ("assign y = " + "(" * 50_000 + "a" + ")" * 50_000 + ";", Status.COMPILE_ERROR),
    ],
    ids=["loop", "recursion", "length", "sum", "tokens", "brackets"],
)
@pytest.mark.slow
def test_an_oversized_answer_gets_a_verdict(body, status):
    assert check(body).status is status


def test_a_long_chain_of_conditions_is_no_oversized_answer():
    chain = " else ".join(f"if (a == {n}) y = {n};" for n in range(1024))
    assert isinstance(check(f"always @* {chain} always @(a) y = 0;"), Design)
    assert isinstance(check("assign y = a" + " ^ a" * 3900 + ";"), Design)


def test_prefixing_renames_modules_and_nothing_of_the_same_name():
    design = read_design(
        "module y(input a, output y); assign y = a; endmodule : y\n"
        "module top(input a, output y); y y0(.a, .y(y)); if (0) absent never(); endmodule"
    )
    assert design.prefixed("p_") == (
        "module p_y(\n  input a,\n  output y\n);\n  assign y = a;\nendmodule\n\n"
        "module p_top(\n  input a,\n  output y\n);\n"
        "  p_y y0(.a, .y(y));\n  if (0) p_absent never();\nendmodule\n"
    )
    assert not design.needs_own_simulation


def test_a_local_name_cannot_stand_in_for_a_scope_of_the_testbench():
    design = check("if (0) begin : g wire tb; end else if (0) assign y = tb.expected;")
    assert "p_tb.expected" in design.prefixed("p_")


@pytest.mark.parametrize(("outside", "name"), [("", "p::K"), ("import p::*;", "K")])
def test_a_package_needs_its_own_simulation(outside, name):
    package = "package p; localparam K = 3; endpackage"
    design = check(f"assign y = {name};", before=f"{package}\n{outside}")
    assert design.needs_own_simulation
    assert design.source.startswith("package p;")


def test_a_testbench_s_parameters_replace_the_defaults():
    interface = Interface("top", PORTS, HEADER, parameters=(("W", "4"), ("ABSENT", "1")))
    source = "module top #(parameter W = {}, V = 8)(input clk, input [W-1:0] a, output [W-1:0] y);"
    source += " assign y = a; endmodule"
    assert check_reply(source.format("2 * 4'd8"), interface) == read_design(source.format(4))


OPERANDS = st.sampled_from(["a", "a[1+:2]", "4 'd 3", "'1", "8'hf", "\\a ", "{2{clk}}", "4'(a)"])
UNARY = st.sampled_from(["-", "~", "!", "&", "|", "^", "~&", "~^", "+"])
BINARY = st.sampled_from(["+", "-", "*", "&", "&&", "|", "^", "~^", "<", "<<", ">>>", "==", "**"])
EXPRESSIONS = st.recursive(
    OPERANDS,
    lambda inner: st.one_of(
        st.tuples(UNARY, OPERANDS),
        st.tuples(inner, BINARY, inner),
        st.tuples(inner, st.just("?"), inner, st.just(":"), inner),
        st.tuples(st.just("a ["), inner, st.just("]")),
        st.tuples(st.just("("), inner, st.just(")")),
    ).map(" ".join),
    max_leaves=8,
)


@pytest.mark.slow
@settings(max_examples=40)
@given(st.lists(EXPRESSIONS, min_size=5, max_size=5))
def test_the_layout_keeps_every_token(expressions):
    from pytest_hwgen.verilog.slang import lex

    def tokens(text):
        return [token.text for token in lex(text, 0)]

    source = f"{HEADER} always @* begin {' '.join(f'y = {e};' for e in expressions)} end endmodule"
    assert tokens(read_design(source).source) == tokens(source.replace("4 'd 3", "4'd3"))


@pytest.mark.parametrize(
    ("source", "top", "message"),
    [
        ("module a; endmodule\nmodule b; endmodule", None, "f.sv: The top module could be any of"),
        ("module a; endmodule", "b", "f.sv: There is no module named b, only a."),
        ("// empty", None, "f.sv: There is no Verilog module."),
        ("module a;\n  wire w\nendmodule", None, "f.sv line 2: expected ';'"),
        ("module a; endmodule\nmodule a; endmodule", "a", "f.sv line 2: a is defined twice."),
    ],
)
def test_a_bad_file_is_named_with_the_line_and_the_cause(source, top, message):
    with pytest.raises(InputError) as raised:
        read_design(source, top, origin="f.sv")
    assert str(raised.value).startswith(message)


@pytest.mark.parametrize(
    "statement",
    [
        'if (!$cast(y, a)) $error("bad");',
        'assert ($cast(y, a)) else $error("bad");',
        'if (!copy(a, y)) $display("bad");',
    ],
)
def test_a_check_that_also_sets_a_signal_keeps_that_effect(statement):
    copy = "function bit copy(input [3:0] i, output [3:0] o); o = i; return 1; endfunction"
    source = check(f"{copy} always @* {statement}").source
    assert "$cast(y, a)" in source or "copy(a, y)" in source
    assert "bad" not in source


@pytest.mark.parametrize(
    ("body", "word"),
    [
        ("function automatic solve(input s); return s; endfunction", "solve"),
        ("/* é → */ logic [1:0] before;", "before"),
        ("`define DECLARE logic priority;\n`DECLARE", "priority"),
    ],
)
def test_a_reserved_word_that_is_used_as_a_name_is_pointed_out(body, word):
    verdict = check(body)
    assert verdict.status is Status.COMPILE_ERROR
    assert verdict.message.endswith(f"but `{word}` is a reserved word")


def test_a_missing_name_is_not_blamed_on_a_reserved_word():
    assert check("logic [1:0] ;").message == "line 2: expected a declaration name"
