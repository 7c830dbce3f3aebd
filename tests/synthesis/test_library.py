import itertools
import json
import re

import pytest
from opensta import SKY130
from small_designs import CLOCKED
from toy_library import LOGIC, toy_library

from pytest_hwgen import cli
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.synthesis import liberty, load_library
from pytest_hwgen.synthesis.cells import evaluator
from pytest_hwgen.synthesis.liberty_syntax import expression

TOY = toy_library()
SUPPLIES = "pg_pin (VDD) { pg_type : primary_power; } pg_pin (VSS) { pg_type : primary_ground; }"
POWER_GRID = 'power_lut_template (grid) { variable_1 : input_transition_time; index_1 ("0, 5"); }'


def saved(tmp_path, content):
    path = tmp_path / "my cells é.lib"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        toy_library(ps_and_ff=True),
        toy_library(load_first=True),
        "\ufeff/* A header. */\r\n" + TOY.replace("\n", "\r\n"),
        "/* 25 °C */".encode("latin-1") + TOY.encode(),
        TOY.replace("cell (INV)", f"{POWER_GRID} cell (INV)"),
        re.sub(r"timing_sense : \w+;", "", TOY),
        re.sub(r"\bB\b", "B[1]", TOY.replace("pin (B)", 'pin ("B")')),
        TOY.replace("leakage_power : 7;", "leakage_power : 7;" + SUPPLIES).replace(
            'internal_power () { related_pin : "CK";',
            'internal_power () { related_pin : "CK"; when : "VDD !VSS (IQ + !Q)";',
        ),
        toy_library((*LOGIC, "DFF", "DFFR")).replace("area : 25;", 'area : 1; dont_use : "TRUE";'),
        toy_library((*LOGIC, "DFF", "DFFR")).replace("area : 25;", "area : 0;"),
    ],
    ids=[
        "other units",
        "other axes",
        "saved on Windows",
        "Latin-1",
        "a delay and a power template of one name",
        "no timing_sense",
        "a pin with an index",
        "a condition on supplies and state",
        "dont_use",
        "a placeholder without area",
    ],
)
def test_another_spelling_of_a_library_gives_the_same_figures(measured, toy, tmp_path, text):
    expected = measured(CLOCKED["state machine"], library=toy)
    assert expected.power
    assert (
        measured(CLOCKED["state machine"], library=load_library(saved(tmp_path, text))) == expected
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "exactly one library"),
        (TOY[:900], r"line \d+ is not valid Liberty"),
        (TOY.replace("cell (DFF)", "include_file (more.lib); cell (DFF)"), "include_file"),
        (TOY.replace("nom_voltage :", "nom_voltage\xa0:"), "line 6 is not valid Liberty"),
        (TOY + TOY, "exactly one library"),
        (TOY.replace("cell (DFF)", "} cell (DFF)"), "exactly one library"),
        (TOY[: TOY.index("cell (DFF)")], r"line \d+ is not valid Liberty"),
        (TOY.replace("(A B)'", "(A B'"), "cell NAND2 has a missing or malformed value"),
        (TOY.replace("capacitive_load_unit", "other"), "capacitive_load_unit is missing"),
        (TOY.replace("nom_voltage", "other"), "no nom_voltage"),
        (TOY.replace("area : 4", "area : big"), "cell NAND2 has a missing or malformed value"),
        (TOY.replace('index_1 ("0, 1")', 'index_1 ("0, 1, 2")'), "cell INV has"),
        (TOY.replace("area : 2;", "area : 2; dont_use : true;"), "no inverter"),
        (TOY.replace("internal_power", "other"), "no internal_power"),
        (TOY.replace("capacitance : 0.01", "capacitance : 0"), "inverter INV has no capacitance"),
    ],
    ids=range(15),
)
def test_a_bad_file_is_refused_in_one_line(tmp_path, content, cause):
    path = saved(tmp_path, content)
    with pytest.raises(InputError, match=cause) as error:
        load_library(path)
    assert str(error.value).startswith(str(path))
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("A B + in", lambda a, b, c: (a and b) or c),
        ("A | B*in", lambda a, b, c: a or (b and c)),
        ("A & B ^ in", lambda a, b, c: a and b != c),
        ("A ^ B in", lambda a, b, c: a != b and c),
        ("(A+B)'(in)", lambda a, b, c: not (a or b) and c),
        ("A'B!in", lambda a, b, c: not a and b and not c),
        ("!!A & 1 + 0 + !(B')", lambda a, b, c: a or b),
    ],
)
def test_a_function_is_read_with_libertys_precedence(text, meaning):
    function = evaluator(expression(text, {"A": "p[0]", "B": "p[1]", "in": "p[2]"}))
    for pins in itertools.product((0, 1), repeat=3):
        assert function(pins) & 1 == meaning(*pins)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"none\.lib: No such file"):
        load_library(tmp_path / "none.lib")


def test_a_library_is_parsed_once_wherever_it_lies(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(liberty, "read_liberty", pytest.fail)
    assert load_library(saved(tmp_path, TOY)) == toy


def test_sky130_comes_trimmed_and_with_its_licence(sky130):
    assert sky130.name == "sky130_fd_sc_hd__tt_025C_1v80"
    assert "lpflow" not in SKY130.read_text()
    assert "Apache License" in SKY130.with_name("LICENSE").read_text()
    assert "SkyWater PDK Authors" in SKY130.with_name("NOTICE").read_text()


def test_the_command_prints_figures_or_a_reason(tmp_path, capsys):
    design, library = tmp_path / "m.v", saved(tmp_path, TOY)
    command = ["synth", str(design), "--top", "m", "--liberty", str(library)]
    design.write_text("module m(input a, output y); assign y = !a; endmodule")
    assert cli.main([*command, "--json"]) == 0
    # Half of the cycles have a toggle, which costs 0.071 pJ.
    expected = {"area": 2, "delay": 0.17, "power": pytest.approx(3.55, rel=0.05)}
    found = json.loads(capsys.readouterr().out)
    assert {name: found[name] for name in expected} == expected
    assert cli.main(command) == 0
    assert "0.17 ns" in capsys.readouterr().out
    design.write_text("module m(input a, output y); assign y = a ? 1'b0 : 1'bz; endmodule")
    assert cli.main([*command, "--json"]) == 1
    output = capsys.readouterr()
    assert json.loads(output.out)["area"] is None
    assert "tri-state" in output.err
