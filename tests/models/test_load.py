import subprocess
import sys

import pytest

from pytest_hwgen import models
from pytest_hwgen.core.answers import Question
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.models.base import Sampling


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("opnai:gpt", r"no kind of model\. Did you mean openai:NAME\?"),
        (
            "gpt-4o",
            "Use one of openai:NAME, hf:NAME, file:PATH, cmd:COMMAND, agent:COMMAND, "
            "reference, demo",
        ),
        ("", "no kind of model"),
        ("openai:", "Write it as openai:NAME"),
        ("demo:3", "Write it as demo"),
        ("openai:gpt-4o", "OPENAI_API_KEY is not set"),
        ("file:no such.jsonl", r"no such\.jsonl: No such file"),
        ("cmd:FOO=1 no-such-program --flag", "'no-such-program' can't be run"),
        ("cmd:'unclosed", "Check its quotes"),
        ("hf:./no/such/folder", "neither a folder nor a name on the Hub"),
        ("hf:.", r"has no config\.json"),
    ],
)
def test_a_mistake_in_the_model_is_one_line(spec, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=words) as raised:
        models.load(spec, Sampling())
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("package", ["torch", "transformers"])
def test_a_missing_extra_is_named(monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(InputError, match=r"pip install 'torch\S+ 'transformers"):
        models.load("hf:some/model", Sampling())


@pytest.mark.parametrize("url", ["127.0.0.1:8000/v1", "http://", "http://127.0.0.1:port/v1"])
def test_a_base_url_must_be_a_web_address(url):
    with pytest.raises(InputError, match="is not a web address"):
        models.load("openai:m", Sampling(), base_url=url)


def test_the_creativeval_preset_is_the_papers():
    assert models.PRESETS["creativeval"] == Sampling(0.3, 0.95, top_k=10, max_tokens=1024)


def test_loading_imports_no_heavy_library():
    script = """
import sys
from pytest_hwgen import models
models.load("openai:m", models.PRESETS["default"], base_url="http://127.0.0.1:1/v1")
import pytest_hwgen.models.local, pytest_hwgen.run.sampler
print(sorted({"openai", "torch", "transformers"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_reference_answers_with_the_tasks_own_reference(question):
    designs = {"baseline": "plain", "area": "small"}
    asked = Question("inv", Task.OPTIMIZE_AREA, question.prompt, designs, "area")
    assert models.load("reference", Sampling()).answer(asked, 3).completion == "small"
