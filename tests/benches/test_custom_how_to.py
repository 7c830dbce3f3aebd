"""docs/how-to/cocotb-bench.md works as it is written."""

import re
import shlex
import sys
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "how-to" / "cocotb-bench.md"


@pytest.mark.slow
def test_an_existing_bench_is_certified_and_scores_a_model(pytester):
    text = PAGE.read_text(encoding="utf-8")
    for name, code in re.findall(
        r"`(\w+/\w+\.(?:v|py))`[^\n]*\n?[^\n]*:\n\n```\w+\n(.*?)```", text, re.S
    ):
        Path(name).parent.mkdir()
        Path(name).write_text(code)
    _, check, score = map(
        shlex.split, re.search(r"```console\n(.*?)\n```", text, re.S)[1].split("\n")
    )
    checked = pytester.run(Path(sys.executable).with_name("hwgen"), *check[1:], "--mutants=4")
    checked.stdout.fnmatch_lines(
        ["*baseline * µW *interval 2*", "1 of 1 certified; mutants: 4 caught*"]
    )
    result = pytester.runpytest_subprocess(*score[1:])
    result.stdout.fnmatch_lines(["*gain@1*", "optimize-delay *"])
