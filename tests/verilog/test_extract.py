"""Each reply holds the same answer, which `read_design` reads from a plain file."""

import pytest

from pytest_hwgen.core.design import Interface
from pytest_hwgen.core.ports import Port
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.verilog import check_replies, check_reply, read_design

HEADER = "module top(input [3:0] a, output [3:0] y);"
INTERFACE = Interface("top", (Port("a", "input", 4), Port("y", "output", 4)), HEADER)
LOGIC = "  assign y = a + 4'd1;"
BODY = f"{LOGIC}\nendmodule\n"
ANSWER = f"{HEADER}\n{BODY}"
DRAFT = ANSWER.replace("+", "-")
HELPER = "module step(input [3:0] i, output [3:0] o);\n  assign o = i + 4'd1;\nendmodule\n"
USER = f"{HEADER}\n  step s(a, y);\nendmodule\n"
TESTBENCH = """`include "top.v"
import uvm_pkg::*;
module tb;
  reg [3:0] a = 0;
  top dut(.a(a), .y());
  initial begin #5 a = 1; $finish; end
endmodule
"""


def fenced(code, language="verilog"):
    return f"```{language}\n{code}```\n"


SHAPES = {
    "bare": ANSWER,
    "prose and a fence": f"This module adds one. It's simple:\n{fenced(ANSWER)}The module ends.",
    "prose without a fence": f"Sure, here's the module you want:\n\n{ANSWER}\nIt adds one; enjoy.",
    "fence without a language": fenced(ANSWER, ""),
    "fence never closed": f"```systemverilog\n{ANSWER}",
    "fence never opened": f"{ANSWER}```\nThat is all.",
    "tildes": f"~~~verilog\n{ANSWER}~~~\n",
    "fence on one line": f"```verilog {' '.join(ANSWER.split())}```",
    "inline code": f"Use `{' '.join(ANSWER.split())}` for it.",
    "fence in a list": "1. The code:\n" + "".join(f"   {x}\n" for x in fenced(ANSWER).split("\n")),
    "markers": f"[BEGIN]\n{ANSWER}[DONE]",
    "answer tags": f"<think>{DRAFT}</think><answer>{ANSWER}</answer>",
    "reasoning without its opening tag": f"{fenced(DRAFT)}No.\n</think>\n{fenced(ANSWER)}",
    "draft and correction": f"{fenced(DRAFT)}Another look shows a mistake:\n{fenced(ANSWER)}",
    "draft that does not parse": fenced(f"{HEADER}\n  assign y = (;\n") + fenced(ANSWER),
    "later alternative": f"{fenced(ANSWER)}Alternatively, you can count down:\n{fenced(DRAFT)}",
    "later variant": f"{fenced(ANSWER)}If you need to count down, use:\n{fenced(DRAFT)}",
    "later sketch": fenced(ANSWER) + fenced(f"{HEADER}\n  // as above\nendmodule\n"),
    "later header": f"{fenced(ANSWER)}Its ports:\n{fenced(HEADER + chr(10))}",
    "header quoted in prose": f"Keep `{HEADER}` and end with `endmodule`.\n{fenced(ANSWER)}",
    "fragments explained": fenced(ANSWER) + fenced("localparam y = 1;\nassign y = a;\n"),
    "testbench in its own fence": fenced(ANSWER) + fenced(TESTBENCH),
    "testbench in the same fence": fenced(ANSWER + TESTBENCH),
    "testbench first": fenced(TESTBENCH) + fenced(ANSWER),
    "testbench that does not parse": fenced(ANSWER + "module tb; initial begin top dut(\n"),
    "bound checker": f"{ANSWER}module c(input a); initial $stop; endmodule\nbind top c u(a[0]);",
    "shell commands": fenced(ANSWER) + fenced("iverilog rtl/*.v && vvp a.out\n", "bash"),
    "glob before the code": f"Save it under rtl/*.v as\n{ANSWER}",
    "endmodule in a comment": ANSWER.replace(LOGIC, f"// endmodule\n/* module x; */{LOGIC}"),
    "endmodule in a string": ANSWER.replace(LOGIC, f'initial $display("endmodule");{LOGIC}'),
    "fence in a comment": ANSWER.replace(LOGIC, f"// like ```this```\n{LOGIC}"),
    "endmodule twice": f"{ANSWER}endmodule\n",
    "module in several fences": (
        f"Ports:\n{fenced(HEADER + chr(10))}Logic:\n{fenced(LOGIC + chr(10))}"
        f"Last:\n{fenced('endmodule' + chr(10))}"
    ),
    "body": BODY,
    "body in a fence": f"Here is the rest:\n{fenced(BODY)}",
    "body after prose": f"Here is the rest of the module:\n\n{BODY}",
    "body, then rambling": f"{BODY}\n// Next exercise\n{DRAFT}\nmodule other(input",
    "body cut at the stop word": LOGIC,
    "line ends, marks and other scripts": "\ufeff"
    + fenced(ANSWER.replace(LOGIC, f"// 加一 \ud83d\n{LOGIC}")).replace("\n", "\r\n"),
    "no-break spaces": ANSWER.replace(" ", "\u00a0"),
    "macro in its own fence": fenced("`define ONE 4'd1\n") + fenced(ANSWER.replace("4'd1", "`ONE")),
    "two versions under ifdef": f"`ifndef OLD\n{ANSWER}`else\n{DRAFT}`endif\n",
    "include guard": f"`ifndef TOP_V\n`define TOP_V\n{ANSWER}`endif\n",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_answer_is_found(shape):
    assert check_reply(SHAPES[shape], INTERFACE) == read_design(ANSWER)


@pytest.mark.parametrize(
    "reply",
    [
        HELPER + USER,
        USER + HELPER,
        f"First:\n{fenced(HELPER)}Then:\n{fenced(USER)}",
        f"{fenced(HELPER.replace('+', '-') + USER)}Mended:\n{fenced(HELPER)}",
        f"{fenced(HELPER + USER)}Alternatively:\n{fenced(HELPER.replace('+', '-') + USER)}",
        f"  step s(a, y);\nendmodule\n{HELPER}",
    ],
)
def test_helpers_are_kept_wherever_they_stand(reply):
    assert check_reply(reply, INTERFACE) == read_design(HELPER + USER)


@pytest.mark.parametrize("reply", [USER, HELPER + USER, f"module step(input i);\n{USER}"])
def test_given_modules_need_not_be_repeated(reply):
    interface = Interface("top", INTERFACE.ports, HEADER, given=HELPER)
    assert check_reply(reply, interface) == read_design(HELPER + USER)


def test_a_reply_that_defines_a_given_module_is_judged_with_its_own():
    interface = Interface("top", INTERFACE.ports, HEADER, given=HELPER)
    assert "i - 4'd1" in check_reply(HELPER.replace("+", "-") + USER, interface).source


def test_a_given_module_may_need_one_that_the_answer_writes():
    outer = "module outer(input [3:0] i, output [3:0] o); step s(i, o); endmodule"
    interface = Interface("top", INTERFACE.ports, HEADER, given=outer)
    user = USER.replace("step", "outer")
    assert check_reply(user + HELPER, interface) == read_design(HELPER + outer + " " + user)


def test_a_nested_module_is_part_of_the_answer():
    design = check_reply(fenced(USER.replace("endmodule", HELPER + "endmodule")), INTERFACE)
    assert design.prefixed("p_").count("p_step") == 2


def test_declarations_outside_the_module_are_kept_if_it_uses_them():
    reply = "typedef logic [3:0] word;\nlocalparam UNUSED = 3;\n" + ANSWER.replace(
        LOGIC, "word w; assign w = a; assign y = w;"
    )
    design = check_reply(reply, INTERFACE)
    assert design.needs_own_simulation
    assert "typedef" in design.source
    assert "UNUSED" not in design.source


@pytest.mark.parametrize("body", ["y = a; end endmodule", "always @* begin y = a; end endmodule"])
def test_a_body_may_continue_or_repeat_what_the_prompt_began(body):
    header = "module top(input [3:0] a, output reg [3:0] y);"
    interface = Interface("top", INTERFACE.ports, f"{header} // go on\n always @* begin")
    assert check_reply(body, interface) == read_design(
        f"{header} always @* begin y = a; end endmodule"
    )


@pytest.mark.parametrize(
    ("reply", "status", "words"),
    [
        ("", Status.NO_CODE, "no Verilog"),
        ("I can't write that module; sorry (really).", Status.NO_CODE, "no Verilog"),
        (f"<think>{fenced(ANSWER)}", Status.NO_CODE, "reasoning"),
        (f"<think>{fenced(ANSWER)}</think>I give up.", Status.NO_CODE, "no Verilog"),
        (f"Text.\n{fenced(ANSWER.replace('+', '+ *'))}", Status.COMPILE_ERROR, "line 4:"),
        (f"{ANSWER}Final:\n{ANSWER.replace('+', '+ *')}", Status.COMPILE_ERROR, "line 6:"),
        (f"{HEADER}\n{LOGIC}", Status.COMPILE_ERROR, "endmodule"),
        ("  assign y = a +", Status.COMPILE_ERROR, "endmodule"),
        (f"\n\n{BODY.replace('a +', 'b +')}", Status.COMPILE_ERROR, "line 3: use of undeclared"),
        (ANSWER.replace(LOGIC, "reg [3:0] y;"), Status.COMPILE_ERROR, "redefinition of 'y'"),
        (USER, Status.COMPILE_ERROR, "unknown module 'step'"),
        (ANSWER.replace("top", "static Top"), Status.WRONG_INTERFACE, "only Top"),
        (ANSWER.replace("top", "Top"), Status.WRONG_INTERFACE, "no module named top, only Top"),
        (ANSWER.replace("[3:0] y", "y"), Status.WRONG_INTERFACE, "must be an output of 4 bits"),
        (ANSWER.replace("y);", "y, input en);"), Status.WRONG_INTERFACE, "`en` was not asked"),
        (ANSWER.replace("input", "inout"), Status.WRONG_INTERFACE, "must be an input"),
        ("module top(output [3:0] y); endmodule", Status.WRONG_INTERFACE, "`a`, an input"),
    ],
)
def test_a_reply_without_an_answer_says_why(reply, status, words):
    verdict = check_reply(reply, INTERFACE)
    assert verdict.status is status
    assert words in verdict.message


@pytest.mark.slow
def test_a_runaway_costs_the_others_in_its_batch_nothing():
    macros = "".join(f"`define M{n + 1} `M{n} `M{n}\n" for n in range(40))
    runaway = f"`define M0 1+\n{macros}{ANSWER.replace('a +', '`M40')}"
    first, middle, last = check_replies([f"{ANSWER}//1", runaway, f"{DRAFT}//2"], INTERFACE)
    assert (first, middle.status, last) == (read_design(ANSWER), Status.TIMEOUT, read_design(DRAFT))


@pytest.mark.parametrize(
    ("old", "new", "named", "fix"),
    [
        ("'", "\u2019", "(U+2019, right single quotation mark)", "Write ' instead."),
        ("+", "\u2013", "(U+2013, en dash)", "Write - instead."),
        ("1;", "1\uff1b", "(U+FF1B, fullwidth semicolon)", "Write ; instead."),
        ("+", "/* \u52a0 */ \u2192", "(U+2192, rightwards arrow)", "Remove it."),
        ("+", "+\a", "(U+0007, control character)", "Remove it."),
    ],
)
def test_a_typographic_character_in_the_code_is_named(old, new, named, fix):
    code = ANSWER.replace(old, new)
    inline = f"It\u2019s\nthis \u2014 `{' '.join(code.split())}` \u2713"
    for verdict in check_replies([code, inline], INTERFACE):
        assert verdict.status is Status.COMPILE_ERROR
        assert verdict.message.startswith("line 2: ")
        assert verdict.message.endswith(f"{named} is not allowed in Verilog code. {fix}")
