import pytest

from pytest_hwgen import models
from pytest_hwgen.models.redaction import excerpt, redact_answer


def test_a_secret_in_the_environment_is_masked(monkeypatch):
    monkeypatch.setenv("LAB_TOKEN", "opensesame")
    monkeypatch.setenv("PGPASSWORD", "letmein-now")
    assert excerpt("bad opensesame, letmein-now") == "bad ***, ***"


def test_a_short_secret_is_masked_only_as_a_whole_word():
    assert excerpt("the cat concatenates", ["cat"]) == "the *** concatenates"


@pytest.mark.parametrize(
    "spec",
    [
        "openai:ft:gpt-4o:acme::AbC123",
        f"openai:{'a1' * 16}",
        "hf:HuggingFaceTB/SmolLM2-360M-Instruct",
    ],
)
def test_a_models_name_is_shown_whole(spec):
    assert models.label(spec) == spec


def test_an_extensions_argument_is_shown_only_if_it_is_a_plain_name():
    specs = ["mine:org/model-7b", "mine:db://me:pw@host", "mine:ask -p pw"]
    assert list(map(models.label, specs)) == ["mine:org/model-7b", "mine", "mine"]


def test_a_local_path_is_shown_by_its_last_name(tmp_path, monkeypatch):
    (tmp_path / "step 9").mkdir()
    monkeypatch.chdir(tmp_path / "step 9")
    specs = [f"file:{tmp_path}/a.jsonl", "file:../a.jsonl", f"hf:{tmp_path}/step 9/", "hf:."]
    assert list(map(models.label, specs)) == ["file:a.jsonl"] * 2 + ["hf:step 9"] * 2


def test_a_design_is_never_altered_for_looking_like_a_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "password")
    design = "assign key = password ^ 128'h2b7e151628aed2a6abf7158809cf4f3c;"
    assert redact_answer(design, ["password"]) == design


def test_a_complaint_becomes_one_short_plain_line():
    line = excerpt("\x1b[31mfirst\n" + "and so on " * 5000 + "last")
    assert line.startswith("[31mfirst and so on")
    assert line.endswith("last")
    assert len(line) < 500
