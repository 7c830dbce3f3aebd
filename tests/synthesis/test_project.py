"""`hwgen synth` on a user's own files. The toy library's flop has an area of 20."""

import json
from pathlib import Path

import pytest
from toy_library import toy_library

from pytest_hwgen import cli
from pytest_hwgen.synthesis import flow, load_library, project
from pytest_hwgen.verilog.project import Project


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text.encode())

    return run


@pytest.fixture
def synth(write, capsys):
    write({"toy.lib": toy_library()})

    def run(*words):
        status = cli.main(["synth", *words, "--liberty=toy.lib", "--json"])
        output = capsys.readouterr()
        return output.err if status else json.loads(output.out)

    return run


def test_a_file_list_as_people_write_it(write, monkeypatch):
    monkeypatch.setenv("IP", "ip")
    listed = (
        "\ufeff// core\r\n+incdir+inc+$IP/inc\r\n+define+A+B=8'hff  # two\r\n-sv +libext+.v\r\n"
        '-timescale 1ns/1ps /* old.v\r\n*/ "my top.v"\r\n${IP}\\a.v\r\n-y $(IP) -F ip/more.f\r\n'
    )
    names = ["inc/x", "ip/inc/x", "sim/my top.v", "ip/a.v", "ip/b.v", "b.v"]
    write({"sim/all.f": listed, "ip/more.f": "b.v -GW=3"} | dict.fromkeys(names, ""))
    found = Project()
    found.add([Path("sim/all.f")])
    assert found == Project(
        files=[Path("sim/my top.v"), Path("ip/a.v"), Path("ip/b.v")],
        includes=[Path("inc"), Path("ip/inc")],
        libraries=[Path("ip")],
        defines=["A", "B=8'hff"],
        parameters={"W": "3"},
    )


@pytest.mark.slow
def test_includes_macros_and_parameters_set_the_size(write, synth):
    top = """`include "extra.vh"
        module top #(parameter W = 1) (input clk, input [W+`EXTRA-1:0] d, output [W+`EXTRA-1:0] q);
        stage #(W + `EXTRA) one (.*);
        initial begin $dumpvars(0, top); #100 $finish; end
        // synthesis translate_off
        initial force q = $random;
        // synthesis translate_on
        endmodule"""
    stage = """module stage #(N = 1) (input clk, input [N-1:0] d, output reg [N-1:0] q);
        always @(posedge clk) begin q <= #1 d; if (&d) $stop; end endmodule"""
    write({"top.v": top, "lib/stage.v": stage, "inc/extra.vh": "`define EXTRA (2 * `HALF)\n"})
    result = synth("top.v", "-y", "lib", "-Iinc", "-DHALF=2", "-G", "W=3")
    assert result["area_by_kind"] == {"flops": 7 * 20}


@pytest.mark.slow
def test_a_memory_file_is_read_again_when_it_changes(write, synth):
    rom = """module rom #(parameter FILE = "") (input a, output y); reg words [0:1];
        initial if (FILE != "") $readmemh(FILE, words); assign y = words[a]; endmodule
        module top(input a, output y); rom #("table.hex") r (a, y); endmodule"""
    write({"rtl/top.v": rom, "rtl/table.hex": "1 0\n"})
    assert synth("rtl/top.v")["area"] == 2  # an inverter
    write({"rtl/table.hex": "1 1\n"})
    assert synth("rtl/top.v")["area"] == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("definition", "options"),
    [
        ("", []),
        ("module ram(input clk, input [1:0] a, output [1:0] y); endmodule", []),
        ("module ram(input clk, input [1:0] a, output [1:0] y); assign y = ~a; endmodule", ["ram"]),
    ],
)
def test_a_black_box_is_named_and_the_logic_round_it_stays(write, synth, definition, options):
    top = """module top(input clk, input [1:0] d, output logic [1:0] q); logic [1:0] held, read;
        always_ff @(posedge clk) begin held <= d; q <= read; end
        ram store (.clk, .a({held[1], !held[0]}), .y(read));
        if (0) unused other (d); endmodule"""
    write({"top.sv": top + "\n" + definition})
    result = synth("top.sv", *(f"--blackbox={name}" for name in options))
    assert (result["area"], result["black_boxes"]) == (4 * 20 + 2, ["ram"])
    assert result["critical_path"]["end"] == "output store.a (bit 0)"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "words", "message"),
    [
        ("assign y = b;", [], "m.v line 2: use of undeclared identifier 'b'"),
        ('`include "no.vh"', [], "Give its folder with -I."),
        ('reg r [2]; initial $readmemh("no.hex", r);', [], 'line 2: the memory file "no.hex"'),
        ("wire loose; assign y = a & loose;", [], "nothing drives, such as loose"),
        ("assign y = a;", ["-GW=1"], "m has no parameter W to set"),
        ("parameter type T = bit;", ["-GT=int"], "m's parameter T is a type, which can't be set"),
        ("assign y = a;", ["--blackbox=ram"], "m has no module ram to leave out"),
        ("assign y = a;", ["all.f"], "all.f names $UNSET/m.v, which does not exist. Set that"),
    ],
)
def test_what_is_wrong_is_said_in_one_line(write, synth, body, words, message):
    write({"m.v": f"module m(input a, output y);\n{body}\nendmodule", "all.f": "$UNSET/m.v"})
    [line] = synth("m.v", *words).splitlines()
    assert message in line


@pytest.mark.slow
@pytest.mark.parametrize("case", ["(* full_case *) case (s)", "case (s) // synopsys full_case\n"])
def test_a_full_case_makes_no_latch(write, synth, case):
    body = f"always @* {case} 0: y = a; 1, 2: y = !a; endcase"
    write({"m.v": f"module m(input a, input [1:0] s, output reg y); {body} endmodule"})
    assert set(synth("m.v")["area_by_kind"]) <= {"logic", "buffers and inverters"}


@pytest.mark.slow
def test_a_large_design_is_mapped_once(monkeypatch):
    source = "module m(input [5:0] a, b, output [11:0] y); assign y = a * b; endmodule"
    averaged = project.measure_project(Project(text=source), load_library())
    monkeypatch.setattr(flow, "_MOST_GATES_TO_AVERAGE", 100)
    once = project.measure_project(Project(text=source), load_library())
    assert once.area != averaged.area
    assert once.delay == pytest.approx(once.critical_path.cells[-1].arrival_ns, abs=1e-4)
