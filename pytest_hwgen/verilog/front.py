"""Runs the front end in a limited child, and keeps what it finds."""

import contextlib
import re
from collections.abc import Sequence

from pytest_hwgen.core.design import Design, Interface
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache

MAX_CHARACTERS = 1_000_000

_CHECK_LIMITS = process.Limits(cpu_s=10, memory_mb=1024)
_BATCH = 32
_BATCH_LIMITS = process.Limits(cpu_s=2, memory_mb=512)

_Checked = tuple[Design | None, Verdict | None]
_checked = Cache[_Checked]("checked", _Checked, ())


def check_reply(reply: str, interface: Interface) -> Design | Verdict:
    """The design that a reader would take from a model's reply, or why there is none."""
    return check_replies([reply], interface)[0]


def check_replies(
    replies: Sequence[str], interface: Interface, cores: int = 1
) -> list[Design | Verdict]:
    """`check_reply` for each, at a third of the cost."""
    return _check(replies, interface.top, interface.given, interface, cores)


def read_design(
    source: str, top: str | None = None, *, given: str = "", origin: str = "the design"
) -> Design:
    """The design in a Verilog file. The default top is the module that nothing instantiates."""
    [result] = _check([source], top, given, None)
    if isinstance(result, Verdict):
        joint = " " if result.message.startswith("line ") else ": "
        raise InputError(f"{origin}{joint}{result.message}")
    return result


def unrolled(designs: Sequence[Design]) -> dict[Design, Design]:
    """For those that have counted loops, the same with their turns written out, for Icarus."""
    looping = [design for design in designs if re.search(r"\bfor\b", design.source)]
    found: dict[Design, Design] = {}
    for start in range(0, len(looping), _BATCH):
        from pytest_hwgen.verilog.check import unroll_all  # imports pyslang

        batch = looping[start : start + _BATCH]
        with contextlib.suppress(process.LimitExceeded, process.Crashed):  # it only saves time
            results = process.call(unroll_all, batch, limits=_CHECK_LIMITS)
            found |= {design: new for design, new in zip(batch, results, strict=True) if new}
    return found


def _check(
    texts: Sequence[str], top: str | None, given: str, interface: Interface | None, cores: int = 1
) -> list[Design | Verdict]:
    def key(text: str) -> object:
        return text, top, given, interface

    # JSON can carry half of a surrogate pair, which is no character.
    texts = [text.encode(errors="replace").decode() for text in texts]
    results: dict[str, Design | Verdict] = {}
    pending = []
    for text in dict.fromkeys(texts):
        if len(text) > MAX_CHARACTERS:
            message = f"{len(text):,} characters are over the limit of {MAX_CHARACTERS:,}."
            results[text] = Verdict(Status.FORBIDDEN, message)
        elif (known := _checked.get(key(text))) and (result := known[0] or known[1]):
            results[text] = result
        else:
            pending.append(text)

    def check(share: Sequence[str]) -> list[Design | Verdict]:
        batches = (list(share[at : at + _BATCH]) for at in range(0, len(share), _BATCH))
        return [result for batch in batches for result in _in_child(batch, top, given, interface)]

    for text, result in zip(pending, process.spread(check, pending, cores), strict=True):
        _checked.put(key(text), (result, None) if isinstance(result, Design) else (None, result))
        results[text] = result
    return [results[text] for text in texts]


def _in_child(texts: list[str], *context: object) -> list[Design | Verdict]:
    """A fork costs more than a check, so texts share one unless one of them brings it down."""
    from pytest_hwgen.verilog.check import check_all  # imports pyslang

    if len(texts) > 1:
        try:
            return process.call(check_all, texts, *context, limits=_BATCH_LIMITS)
        except (process.LimitExceeded, process.Crashed):
            return [result for text in texts for result in _in_child([text], *context)]
    try:
        return process.call(check_all, texts, *context, limits=_CHECK_LIMITS)
    except process.LimitExceeded as limit:
        message = f"Expanding the macros and generate loops ran into the {limit}."
        return [Verdict(Status.TIMEOUT, message)]
