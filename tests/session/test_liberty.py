"""Each way to name a library takes several files, or their folder."""

import gzip
import json

import pytest
from small_problems import ADDER, write_adder
from toy_library import toy_library

from pytest_hwgen import cli, grade

pytestmark = pytest.mark.slow

FILES = ["my cells/buffers.lib.gz", "my cells/gates.lib"]
# An inverter and a NAND, one from each file.
AND, AREA = "module m(input a, b, output y); assign y = a & b; endmodule", 2 + 4


def write_cells(folder):
    (folder / "my cells").mkdir()
    (folder / FILES[0]).write_bytes(gzip.compress(toy_library(["INV", "BUF"]).encode()))
    (folder / FILES[1]).write_text(toy_library(["NAND2"]))


@pytest.mark.parametrize(
    ("ini", "arguments"),
    [
        ("missing.lib", [f"--hwgen-liberty={name}" for name in FILES]),
        ("my cells", []),
        ("".join(f"\n  {name}" for name in FILES), []),
    ],
    ids=["repeated", "a folder", "lines"],
)
def test_the_option(pytester, few_plugins, ini, arguments):
    write_cells(pytester.path)
    pytester.makeini(f"[pytest]\nhwgen_liberty = {ini}")
    pytester.makepyfile(f"def test_area(hwgen_synth): assert hwgen_synth({AND!r}).area == {AREA}")
    pytester.runpytest_subprocess(*arguments).assert_outcomes(passed=1)


def test_the_commands_and_grade(tmp_path, monkeypatch, capsys):
    write_cells(tmp_path)
    monkeypatch.chdir(tmp_path)
    repeated = [f"--liberty={name}" for name in FILES]
    (tmp_path / "m.v").write_text(AND)
    assert cli.main(["synth", "m.v", "--json", *repeated]) == 0
    assert json.loads(capsys.readouterr().out)["area"] == AREA
    adder = write_adder(tmp_path / "adder")
    (adder / "area.sv").write_text(ADDER)
    answer = adder / "baseline.sv"
    listed, folder, sky130 = (
        grade(adder, [ADDER], liberty=given, depth="bench")[0].area
        for given in (FILES, "my cells", None)
    )
    assert listed == folder != sky130
    assert cli.main(["grade", str(adder), str(answer), "--depth=bench", *repeated]) == 0
    assert f"area {listed:.5g}" in capsys.readouterr().out


def test_a_run_does_not_resume_with_an_edited_library(pytester, few_plugins):
    folder = write_adder(pytester.path / "adder")
    (folder / "area.sv").write_text(ADDER)
    cells = pytester.path / "cells.lib"
    options = ["adder", "--hwgen-model=reference", "--hwgen-tasks=design-area", "--hwgen-samples=1"]
    options += ["--hwgen-depth=bench", "--hwgen-out=run", f"--hwgen-liberty={cells}"]
    cells.write_text(toy_library(["INV", "BUF", "NAND2"]))
    assert pytester.runpytest_subprocess(*options).ret == 0
    cells.write_text(cells.read_text().replace("area : ", "area : 1"))
    again = pytester.runpytest_subprocess(*options)
    assert again.ret != 0
    assert "library" in again.stdout.str() + again.stderr.str()
