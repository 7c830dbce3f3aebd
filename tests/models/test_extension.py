"""Model sources from other packages, found through real entry points."""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from pytest_hwgen import Delivery, HarnessError, InputError, models
from pytest_hwgen.models import sources
from pytest_hwgen.models.base import Sampling

MANUAL = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8")
(EXAMPLE,) = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
SHORTEST = """
from pytest_hwgen import Answer, Model

class Canned(Model):
    def __init__(self, argument, options):
        pass

    def answer(self, question, index):
        return {}
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(code, version="1.0", name="canned"):
        info = tmp_path / "my_package.dist-info"
        info.mkdir(exist_ok=True)
        (info / "METADATA").write_text(f"Name: my-package\nVersion: {version}\n")
        (info / "entry_points.txt").write_text(f"[pytest_hwgen.models]\n{name} = my_package:Canned")
        (tmp_path / "my_package.py").write_text(code)
        monkeypatch.syspath_prepend(tmp_path)
        vars(sources._SOURCES).pop("_added", None)

    monkeypatch.chdir(tmp_path)
    yield install
    vars(sources._SOURCES).pop("_added", None)
    sys.modules.pop("my_package", None)


def test_the_manuals_example_works(install, tmp_path, question):
    install(EXAMPLE)
    (tmp_path / "inv.sv").write_text("module inv;")
    model = models.load("canned:.", Sampling())
    assert model.answer(question, 0).completion == "module inv;"
    assert model.answer(replace(question, task_id="buf"), 0).delivery is Delivery.FAILED
    assert model.identity["model"] == {"inv.sv": "module inv;"}
    model.close()
    with pytest.raises(InputError, match="nowhere is not a folder"):
        models.load("canned:nowhere", Sampling())
    with pytest.raises(InputError, match=r"Did you mean canned\?.*demo, canned\.$"):
        models.load("caned:.", Sampling())


def test_another_version_argument_or_setting_is_another_model(install):
    install(SHORTEST.format("Answer('')"))
    found = [
        models.load("canned", Sampling()),
        models.load("canned:x", Sampling()),
        models.load("canned", Sampling(temperature=1)),
        models.load("canned", Sampling(), base_model=True),
    ]
    install(SHORTEST.format("Answer('')"), version="1.1")
    found.append(models.load("canned", Sampling()))
    assert len({json.dumps(model.identity) for model in found}) == 5
    assert found[-1].identity["provider"] == "my-package 1.1"


def test_an_extension_never_sees_the_solutions(install, question):
    install(SHORTEST.format("Answer(repr(question))"))
    asked = replace(question, designs={"baseline": "the solution"})
    assert "the solution" not in models.load("canned", Sampling()).answer(asked, 0).completion


def test_a_built_in_source_is_not_replaced(install):
    install(SHORTEST.format("None"), name="demo")
    assert models.load("demo", Sampling()).identity == {"kind": "demo", "seed": 0}


@pytest.mark.parametrize("code", ["import nothing_there", "Canned = lambda *_: 1 / 0"])
def test_a_broken_extension_is_named(install, code):
    install(code)
    with pytest.raises(InputError, match=r"my-package 1\.0"):
        models.load("canned", Sampling())


def test_an_answer_of_the_wrong_type_is_not_charged_to_the_model(install, question):
    install(SHORTEST.format("Answer(None)"))
    with pytest.raises(HarnessError, match=r"my-package 1\.0 returned .* must return Answer"):
        models.load("canned", Sampling()).answer(question, 0)
