"""An outside package that adds a suite and a model source."""

import json
import re
import shutil
from pathlib import Path

import pytest

from pytest_hwgen import InputError, suites
from pytest_hwgen.suites import builtin
from pytest_hwgen.system.registry import Registry

MANUAL = (Path(__file__).parents[2] / "docs" / "suites.md").read_text(encoding="utf-8")
[SUITE] = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)

OTHERS = """
from pytest_hwgen import Answer, Model
from pytest_hwgen.suites import builtin


class FourBits(Model):
    def __init__(self, argument, options):
        pass

    def answer(self, question, index):
        return Answer("assign y = {1'b0, a[3:0]} + b[3:0];\\nendmodule")


def subset(argument):
    return [builtin.find(name) for name in argument.split(",") if name]
"""

ENTRY_POINTS = """\
[pytest_hwgen.suites]
adders = acme_hw:adders
subset = acme_hw:subset
absent = acme_hw:absent

[pytest_hwgen.models]
fourbits = acme_hw:FourBits
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays the package out as pip would, in a folder on the path."""
    site = tmp_path / "site-packages"

    def install(version):
        shutil.rmtree(site, ignore_errors=True)
        (info := site / f"acme_hw-{version}.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(
            f"Metadata-Version: 2.1\nName: acme-hw\nVersion: {version}\n"
        )
        (info / "entry_points.txt").write_text(ENTRY_POINTS)
        (site / "acme_hw.py").write_text(SUITE + OTHERS)
        monkeypatch.syspath_prepend(site)
        monkeypatch.setenv("PYTHONPATH", str(site), prepend=":")
        own = {"builtin": "pytest_hwgen.suites.builtin:problems"}
        monkeypatch.setattr(suites, "_SUITES", Registry("pytest_hwgen.suites", own))

    return install


@pytest.mark.slow
@pytest.mark.parametrize(("model", "wide"), [("fourbits", "mismatch"), ("reference", "pass")])
def test_its_suite_and_model_run_and_a_new_version_is_a_new_run(pytester, install, model, wide):
    options = f"model={model} suite=adders:4,8 tasks=generate samples=1 scores=pass out=run"
    command = [f"--hwgen-{option}" for option in options.split()]
    install("1.0")
    assert pytester.runpytest_subprocess(*command).ret == 0
    rows = map(json.loads, (pytester.path / "run" / "samples.jsonl").read_text().splitlines())
    assert {row["task_id"]: row["status"] for row in rows} == {"adder4": "pass", "adder8": wide}
    assert pytester.runpytest_subprocess(*command).ret == 0

    install("1.1")
    result = pytester.runpytest_subprocess(*command)
    assert result.ret != 0
    assert re.search("different run.*acme-hw 1.0.*acme-hw 1.1", f"{result.stdout}{result.stderr}")


def test_its_version_is_in_the_cache_keys_of_its_problems_alone(install):
    keys = [builtin.find("leap_year").bench_key]
    for version in ("1.0", "1.1"):
        install(version)
        assert suites.provider("subset:leap_year") == f"acme-hw {version}"
        keys += [problem.bench_key for problem in suites.load("subset:leap_year")]
    assert len(set(keys)) == 3
    assert (suites.provider("builtin"), builtin.find("leap_year").bench_key) == ("", keys[0])


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("adders:wide", "raised ValueError.*Fix acme-hw 1.0"),
        ("adders:4,4", "2 problems named adder4"),
        ("subset", "must give one or more Problems"),
        ("absent", "acme-hw 1.0 adds absent, but loading it raised"),
        ("adder", "Choose from builtin, .*adders"),
    ],
)
def test_a_fault_of_the_package_is_named(install, spec, cause):
    install("1.0")
    with pytest.raises(InputError, match=cause):
        suites.load(spec)
