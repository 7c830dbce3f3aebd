"""docs/how-to/guard-in-ci.md works as it is written."""

import re
import shlex
import sys
from pathlib import Path

import pytest
from small_problems import edit

PAGE = (Path(__file__).parents[2] / "docs/how-to/guard-in-ci.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_budget_holds_until_the_design_grows(pytester):
    for name, code in re.findall(r"`(\w+/\w+\.\w+)`:\n\n```\w+\n(.*?)```", PAGE, re.S):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(code, encoding="utf-8")
    synth, guard = map(shlex.split, re.findall(r"```console\n(.*?)\n```", PAGE))
    shown = pytester.run(Path(sys.executable).with_name("hwgen"), *synth[1:])
    printed = re.findall(r"(?m)^(?:area|delay) +(\S+)", shown.stdout.str())
    stated = re.search(r"about (\S+) µm² and (\S+) ns", PAGE).groups()
    assert list(map(float, printed)) == pytest.approx(list(map(float, stated)), rel=0.02)
    pytester.runpytest_subprocess(*guard[1:]).assert_outcomes(passed=1)
    design = Path("rtl/accumulator.sv")
    design.write_text(edit(design.read_text(), "sum_o + data_i", "sum_o * data_i + data_i"))
    result = pytester.runpytest_subprocess(*guard[1:])
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["E*by kind of cell: *'flops'*"])
