"""Reasoning in each model family's format, as its chat template writes it."""

import pytest

from pytest_hwgen.core.design import Interface
from pytest_hwgen.core.ports import Port
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.verilog import check_replies, check_reply, read_design

HEADER = "module top(input [3:0] a, output [3:0] y);"
INTERFACE = Interface("top", (Port("a", "input", 4), Port("y", "output", 4)), HEADER)
LOGIC = "assign y = a + 4'd1;"
ANSWER = f"{HEADER}\n{LOGIC}\nendmodule"
# Its last sentence would make a later version a mere alternative, if this were not reasoning.
THOUGHT = f"Try:\n```verilog\n{ANSWER.replace('+', '-')}\n```\nAlternatively, add."
HARMONY = "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>"

FORMATS = {
    **{
        tag: f"<{tag}>{{}}</{tag}>{{}}"
        for tag in ("think", "mm:think", "ifm|think_fast", "longcat_think", "think:opensource")
    },
    "Mistral": "[THINK]{}[/THINK]{}</s>",
    "Kimi": "◁think▷{}◁/think▷{}",
    "Kimi K3": "<|open|>think<|sep|>{}<|close|>think<|sep|><|open|>response<|sep|>{}<|close|>",
    "Gemma": "<|channel>thought\n{}<channel|>{}<turn|>",
    "gpt-oss": HARMONY + "final<|message|>{}<|return|>",
    "gpt-oss, constrained": HARMONY + "final <|constrain|>verilog<|message|>{}<|return|>",
    "gpt-oss, stripped": "analysis{}assistantfinal{}",
    "gpt-oss, stripped, with a preamble": "analysis{}assistantcommentaryWait.assistantfinal{}",
    "Muse": " to=self<|message|>{}<|eom|><|start|>assistant to=user<|message|>{}<|eot|>",
    "Muse, stripped": " to=self{}assistant to=user{}",
    "Inkling": "<|message_model|><|content_thinking|>{}<|end_message|><|content_text|>{}",
    "Apertus": "<|inner_prefix|>{}<|inner_suffix|>{}<|assistant_end|>",
    "Cohere": "<|START_THINKING|>{}<|END_THINKING|><|START_RESPONSE|>{}<|END_RESPONSE|>",
}
WITHOUT_A_START = {
    "opened in the prompt": "{}</mm:think>{}",
    "Granite": "Here is my thought process: {} Here is my response: {}",
    "Apriel": "{}\n[BEGIN FINAL RESPONSE]\n{}\n[END FINAL RESPONSE]",
}


@pytest.mark.parametrize("name", [*FORMATS, *WITHOUT_A_START])
def test_only_the_final_answer_counts(name):
    shape = (FORMATS | WITHOUT_A_START)[name]
    finals = [ANSWER, f"```verilog\n{ANSWER}\n```", f"{LOGIC}\nendmodule", "I give up."]
    *answers, refusal = check_replies([shape.format(THOUGHT, f) for f in finals], INTERFACE)
    assert answers == [read_design(ANSWER)] * 3
    assert refusal.status is Status.NO_CODE


def test_a_reply_that_ends_inside_its_reasoning_has_no_answer():
    replies = [shape.partition("{}")[0] + THOUGHT for shape in FORMATS.values()]
    replies.append(f"Sure.\n<think>{THOUGHT}")
    for reply, verdict in zip(replies, check_replies(replies, INTERFACE), strict=True):
        assert verdict.message == "The reply ends inside its reasoning.", reply


@pytest.mark.parametrize(
    "reply",
    [
        f"thought\n{THOUGHT}{ANSWER}",
        f"thought\n{THOUGHT}```verilog\n{ANSWER}\n```",
        f"thought\n{ANSWER}",
        f"final{ANSWER}",
        f"{ANSWER}\n<reasoning>{THOUGHT}</reasoning>",
        f"analysis of the task: add one.\n{ANSWER}",
        f"Here is my thought process: add one.\n{ANSWER}",
        f"I need no <think> tags.\n{ANSWER}",
    ],
)
def test_the_answer_is_found_where_markers_are_missing_or_only_mentioned(reply):
    assert check_reply(reply, INTERFACE) == read_design(ANSWER)


def test_lines_are_counted_from_the_start_of_the_reasoning():
    reply = f"analysisOne.\nTwo.\nassistantfinal{ANSWER.replace('+', '+ *')}"
    assert check_reply(reply, INTERFACE).message.startswith("line 4: ")
