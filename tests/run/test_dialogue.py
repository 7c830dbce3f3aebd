"""What each kind of model is sent."""

import json
from dataclasses import replace

import pytest

from pytest_hwgen import models
from pytest_hwgen.core.answers import Prompt
from pytest_hwgen.core.conversation import Turn
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.models.base import Sampling
from pytest_hwgen.run.dialogue import Dialogue

TURNS = [Turn("one"), Turn("", turn=2, told="Wrong.")]


def test_a_command_gets_the_conversation_as_text_and_as_messages(question):
    asked = Dialogue(3, system="Be brief.").question(question, TURNS, "Empty.")
    said = ["Be brief.", "Write an inverter.", "one", "Wrong.", "(nothing)", "Empty."]
    text = models.load("cmd:cat", Sampling()).answer(asked, 0).completion
    assert [part for part in text.split("\n\n") if not part.endswith(":")] == said
    printed = models.load("cmd:cat $HWGEN_MESSAGES", Sampling()).answer(asked, 0).completion
    roles = ["system", *["user", "assistant"] * 2, "user"]
    assert [(m["role"], m["content"]) for m in json.loads(printed)] == [
        *zip(roles, said, strict=True)
    ]


def test_a_base_model_sees_its_last_attempt_and_goes_on_from_the_header(question):
    prefix = Dialogue(2).question(question, TURNS[:1], "Wrong.").prompt.prefix
    notes = "// You replied:\n//\n// one\n\n// Feedback:\n//\n// Wrong.\n\n"
    assert prefix == notes + question.prompt.prefix


@pytest.mark.parametrize(("option", "sent"), [(None, ["Suite."]), ("Mine.", ["Mine."]), ("", [])])
def test_the_option_replaces_a_suites_own_system_message(question, option, sent):
    first = replace(question, prompt=Prompt("Text.", "Prefix.", "Suite."))
    messages = Dialogue(system=option).question(first, [], "").messages
    assert [message["content"] for message in messages] == [*sent, "Text."]


def test_a_template_as_windows_saves_it_frames_the_prompt_unescaped(tmp_path, question):
    template = tmp_path / "mine.html"
    template.write_bytes("{{ task_id }} µ {{ task }}\r\n{{ prompt }}\r\n".encode("utf-8-sig"))
    first = replace(question, prompt=Prompt("y <= {{8{a}}};", "module inv;\n"))
    prompt = Dialogue(template=template).question(first, [], "").prompt
    assert prompt == Prompt("inv µ generate\ny <= {{8{a}}};", "inv µ generate\nmodule inv;\n")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Write Verilog: {prompt}", "leaves out the problem"),
        ("{{ prompt }} {{ spec }}", "unknown variable spec"),
        ("{{ prompt }}\ny = {{8{a}}};", "line 2: .*raw"),
        ("{{ prompt.spec }}", r"fails for inv\[generate\]"),
    ],
)
def test_a_faulty_template_is_named(tmp_path, question, text, words):
    (tmp_path / "t").write_text(text)
    with pytest.raises(InputError, match=words):
        Dialogue(template=tmp_path / "t").question(question, [], "")
