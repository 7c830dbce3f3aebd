"""Removes a model's reasoning from its reply, so that a draft is never taken for the answer."""

import re

from pytest_hwgen.core.verdict import Status
from pytest_hwgen.verilog.slang import Rejected

# <think>, and the forms with a namespace or suffix: <seed:think>, <ifm|think_fast>, <think:id>.
_TAG = r"(?:[\w.-]+[:|_])?(?:think(?:ing)?|thoughts?|reasoning|scratchpad)(?:[:_]\w+)?"
_FORMATS = (
    (rf"<{_TAG}>", rf"</{_TAG}>"),
    (r"\[THINK\]", r"\[/THINK\]"),  # Mistral
    ("◁think▷", "◁/think▷"),  # Kimi
    (r"<\|open\|>think", r"<\|close\|>think<\|sep\|>"),  # Kimi K3
    (r"<\|channel>", r"<channel\|>"),  # Gemma
    (  # gpt-oss
        r"(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary)",
        r"<\|channel\|>final[^<]*(?:<\|constrain\|>[^<]*)?<\|message\|>",
    ),
    (r"to=self<\|message\|>", r"to=user<\|message\|>"),  # Muse
    (r"<\|content_thinking\|>", r"<\|content_text\|>"),  # Inkling
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus
    (r"<\|(?:begin_of_thought|START_THINKING)\|>", r"<\|(?:end_of_thought|END_THINKING)\|>"),
)
# Plain words count as markers only where the reply begins with them. A server that strips special
# tokens leaves "analysis...assistantfinal..." of gpt-oss, and "to=self...to=user..." of Muse.
_PLAIN_START = r"\A\s*(?-i:analysis(?![_ :])|to=self)"
_PLAIN_ENDS = (
    r"\A\s*(?-i:analysis|commentary|to=self)[\s\S]*assistant ?(?:final|to=user)",
    r"\A\s*(?-i:final(?=module\s|[A-Z`/*#\[])|to=user)",
    r"(?-i:assistantfinal)",
    r"\A\s*Here(?: is|'s) my thought process:[\s\S]*Here(?: is|'s) my response:",  # Granite
    r"\[BEGIN FINAL RESPONSE\]",  # Apriel
)
_STARTS, _ENDS = zip(*_FORMATS, strict=True)
# A start marker within a sentence or a comment is only a mention of it.
_MARKER = re.compile(
    rf"(?P<end>{'|'.join((*_PLAIN_ENDS, *_ENDS))})"
    rf"|{_PLAIN_START}|(?:^|(?<=>))[ \t]*(?:{'|'.join(_STARTS)})",
    re.I | re.M,
)
# Stripping Gemma's special tokens leaves this label, and nothing where the reasoning ends.
_BARE_LABEL = re.compile(r"\s*thought(?=\r?\n)")


def without_reasoning(reply: str) -> tuple[str, bool]:
    """The reply with its reasoning reduced to line breaks, and whether some of it may be left.

    Raises `Rejected` if the reply ends inside its reasoning and holds nothing else.
    """
    visible: list[tuple[int, int]] = []
    start: int | None = 0  # None inside the reasoning
    for marker in _MARKER.finditer(reply):
        if marker["end"] is not None:
            if start is not None:  # the chat template opened the reasoning, in the prompt
                visible.clear()
            start = marker.end()
        elif start is not None:
            visible.append((start, marker.start()))
            start = None
    if start == 0 and (label := _BARE_LABEL.match(reply)):
        return "\n" * label[0].count("\n") + reply[label.end() :], True
    if start is not None:
        visible.append((start, len(reply)))
    elif not any("endmodule" in reply[begin:end] for begin, end in visible):
        raise Rejected(Status.NO_CODE, "The reply ends inside its reasoning.")
    parts: list[str] = []
    position = 0
    for begin, end in visible:
        parts += [" " * bool(parts) + "\n" * reply.count("\n", position, begin), reply[begin:end]]
        position = end
    return "".join(parts), False
