"""The frontier suite as a whole. Each problem's own file tests its designs."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_hwgen import InputError, grade, load
from pytest_hwgen.certify.certificate import Certificate
from pytest_hwgen.cli import check, main
from pytest_hwgen.problem import dependencies
from pytest_hwgen.session import hiding
from pytest_hwgen.suites import builtin, frontier

ROOT = Path(__file__).parents[2]
IDS = sorted(path.parent.name for path in ROOT.glob("problems/frontier/*/baseline.sv"))


def test_it_is_apart_from_the_built_in_suite():
    assert list(load("frontier")) == IDS
    assert load().keys().isdisjoint(IDS)
    with pytest.raises(InputError, match="no built-in problem"):
        grade(IDS[0], [""])
    with pytest.raises(InputError, match="takes no argument"):
        load("frontier:x")


def test_it_has_parameters_and_several_clocks():
    problems = frontier.problems()
    assert len(problems) == 24
    assert sum(bool(problem.others) for problem in problems) >= 6
    assert sum(len(problem.clocks) > 1 for problem in problems) >= 3


def test_each_baseline_is_a_block_of_real_size():
    assert min(p.designs["baseline"].count("\n") for p in frontier.problems()) >= 300


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--suite=frontier"], IDS),
        ([IDS[0]], IDS[:1]),
        ([str(ROOT / "problems/frontier")], IDS),
        ([str(ROOT / "problems/frontier" / IDS[0])], IDS[:1]),
        ([], list(builtin.files())),
    ],
)
def test_check_finds_it_only_when_it_is_named(monkeypatch, arguments, expected):
    seen = []

    def note(problem, **_):
        seen.append(problem.id)
        return Certificate(problem.id)

    monkeypatch.setattr(check, "certify", note)
    assert main(["check", "-j1", *arguments]) == 0
    assert seen == expected


@pytest.mark.slow
@pytest.mark.parametrize("paths", [[], ["problems"]])
def test_a_plain_run_in_a_clone_leaves_it_out(paths, tmp_path):
    command = [sys.executable, "-m", "pytest", *paths, "--hwgen-model=demo", "--collect-only"]
    command += ["-q", "--hwgen-tasks=generate", f"--hwgen-out={tmp_path / 'run'}"]
    listed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert "popcount" in listed
    assert "frontier/" not in listed


def test_an_agent_can_read_neither_baselines_nor_benches():
    hidden = hiding.places("frontier", [], [])
    assert not hidden.isdisjoint((builtin.SHIPPED / "frontier" / "common").parents)


@pytest.mark.slow
def test_a_wrong_answer_is_told_which_rule_it_breaks():
    right = load("frontier")["rv32im_core"].designs["baseline"]
    wrong = right.replace("if (dmem_ready) dmem_valid <= 1'b0;", "dmem_valid <= 1'b0;")
    [graded] = grade("rv32im_core", [wrong], suite="frontier", efficiency=False)
    assert graded.status == "mismatch"
    assert "An offer must stay as it is until it is taken" in graded.message


@pytest.mark.slow
@pytest.mark.parametrize("name", IDS)
def test_recorded_figures_are_those_of_the_present_version(name):
    assert load("frontier")[name].recorded, f"Run `hwgen check --record {name}`."


@pytest.mark.slow
def test_a_version_covers_shared_bench_files_and_is_the_same_in_a_wheel(tmp_path):
    clone, wheel = tmp_path / "clone", tmp_path / "site-packages"
    shutil.copytree(ROOT / "problems/frontier/common", clone / "common")
    (clone / "wire").mkdir()
    (clone / "wire/baseline.sv").write_text("module w(input a, output y); assign y = a; endmodule")
    (clone / "wire/bench.py").write_text(
        "import cocotb, domain\n@cocotb.test()\nasync def run(dut):\n    assert dut.y is not None\n"
    )
    (clone / "wire/test_wire.py").write_text(
        "from pytest_hwgen import Cocotb, Problem\n"
        "test_wire = Problem('A wire.', Cocotb(module='bench', python_search=['../common']))\n"
    )
    shutil.copytree(clone, wheel)
    assert dependencies.installed(wheel)
    before = builtin.find(wheel / "wire").version
    assert builtin.find(clone / "wire").version == before
    with (wheel / "common/domain.py").open("a") as file:
        file.write("EDITED = True\n")
    assert builtin.find(wheel / "wire").version != before


REGISTER = "module r(input clk, input write, input [3:0] d, output logic [3:0] q);\n{}\nendmodule"
REGISTER_BENCH = """
import random, cocotb
from domain import Domain

@cocotb.test()
async def run(dut):
    domain, stored = Domain(dut), None
    for cycle in range(40):
        write, value = cycle < 2 or random.getrandbits(1), random.getrandbits(4)
        domain.drive("write", write)
        domain.drive("d", value)
        await domain.cycle()
        assert stored is None or domain.read("q") == stored
        stored = value if write else stored
"""


@pytest.mark.slow
def test_inputs_change_when_timing_analysis_says_that_they_do(tmp_path):
    shutil.copytree(ROOT / "problems/frontier/common", tmp_path / "common")
    (folder := tmp_path / "register").mkdir()
    (folder / "baseline.sv").write_text(REGISTER.format("always @(posedge clk) if (write) q <= d;"))
    (folder / "bench.py").write_text(REGISTER_BENCH)
    (folder / "test_register.py").write_text(
        "from pytest_hwgen import Cocotb, Problem\n"
        "test_register = Problem('Stores.', Cocotb(module='bench', python_search=['../common']))"
    )
    or_gate = "wire gated = clk | !write;\nalways @(posedge gated) q <= d;"
    lone_latch = (
        "logic held;\nalways_latch if (!clk) held = write;\nalways_latch if (clk && held) q = d;"
    )
    graded = grade(
        folder, [REGISTER.format(or_gate), REGISTER.format(lone_latch)], efficiency=False
    )
    assert [each.status for each in graded] == ["pass", "mismatch"]
