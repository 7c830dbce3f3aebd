"""Runs slang in a limited child process, and caches the checked designs."""

import contextlib
import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from pytest_hwgen.core.design import KNOWN_GOOD, Design, Header, Interface, Parameters
from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache

T = TypeVar("T")
R = TypeVar("R")

MAX_CHARACTERS = 1_000_000

_CHECK_LIMITS = process.Limits(cpu_s=10, memory_mb=1024)
_BATCH = 32
_BATCH_LIMITS = process.Limits(cpu_s=2, memory_mb=512)
_FAILURES = (process.LimitExceeded, process.Crashed)


_Checked = tuple[Design | None, Verdict | None]
_checked = Cache[_Checked]("checked", _Checked, ())
_headers = Cache[Header | str]("headers", Header | str, ())


def check_reply(reply: str, interface: Interface) -> Design | Verdict:
    """The design in a model's reply, or a verdict that says why there is none."""
    return check_replies([reply], interface)[0]


def check_replies(
    replies: Sequence[str], interface: Interface, cores: int = 1
) -> list[Design | Verdict]:
    """`check_reply` for each reply, in batches, which costs about a third as much.

    A reply on which the front end itself fails gets an `error` verdict, which is not cached.
    Raises `HarnessError` if the front end can't check a known-good design either.
    """
    return _check(replies, interface.top, interface.given, interface, cores)


def read_design(
    source: str,
    top: str | None = None,
    *,
    given: str = "",
    origin: str = "the design",
    parameters: Parameters = (),
) -> Design:
    """The checked design in the text of a Verilog file.

    `top` defaults to the module that nothing instantiates. `given` holds more modules that the
    design may use. Raises `InputError` for a design that is refused; its message starts with
    `origin`. `parameters` replace the top module's defaults.
    """
    [result] = _check([source], top, given, None, parameters=parameters)
    if isinstance(result, Verdict):
        error = HarnessError if result.status is Status.ERROR else InputError
        joint = " " if result.message.startswith("line ") else ": "
        raise error(f"{origin}{joint}{result.message}")
    return result


def read_header(source: str, given: str, design: Design, origin: str) -> Header:
    """For a design that `read_design` made of the source. Raises `InputError` as that does."""

    def compute() -> Header | str:
        from pytest_hwgen.verilog.header import header_of  # imports pyslang

        return process.call(header_of, source, given, design, limits=_CHECK_LIMITS)

    header = _headers.fetch((source, given, design.key), compute)
    if isinstance(header, str):
        raise InputError(f"{origin}: {header}. Move that to a package, for the prompt to show.")
    return header


def unrolled(designs: Sequence[Design]) -> dict[Design, Design]:
    """Maps each design that has loops with constant bounds to its unrolled form, for Icarus."""
    looping = [design for design in designs if re.search(r"\bfor\b", design.source)]
    if not looping:
        return {}
    from pytest_hwgen.verilog.check import unroll_all  # imports pyslang

    results = _each(
        lambda batch, limits: process.call(unroll_all, batch, limits=limits),
        looping,
        lambda: process.call(unroll_all, [KNOWN_GOOD], limits=_CHECK_LIMITS),
    )
    for result in results:
        # Without unrolling a design can time out, so only the design itself may prevent it.
        if isinstance(result, HarnessError) and not isinstance(result, _FAILURES):
            raise result
    return {old: new for old, new in zip(looping, results, strict=True) if isinstance(new, Design)}


def _check(
    texts: Sequence[str],
    top: str | None,
    given: str,
    interface: Interface | None,
    cores: int = 1,
    parameters: Parameters = (),
) -> list[Design | Verdict]:
    def key(text: str) -> object:
        return text, top, given, interface, parameters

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
        from pytest_hwgen.verilog.check import check_all  # imports pyslang

        found = _each(
            lambda batch, most: process.call(
                check_all, batch, top, given, interface, parameters, limits=most
            ),
            share,
            lambda: process.call(
                check_all, [KNOWN_GOOD.source], None, given, None, limits=_CHECK_LIMITS
            ),
        )
        return [_verdict(each) if isinstance(each, HarnessError) else each for each in found]

    fresh = process.spread(check, pending, cores) if pending else []
    for text, result in zip(pending, fresh, strict=True):
        results[text] = result
        if isinstance(result, Design):
            _checked.put(key(text), (result, None))
        elif result.status is not Status.ERROR:
            _checked.put(key(text), (None, result))
    return [results[text] for text in texts]


def _each(
    work: Callable[[list[T], process.Limits], list[R]],
    items: Sequence[T],
    control: Callable[[], object],
) -> list[R | HarnessError]:
    """Each item's result, or the error that it gives when it is alone in a child process.

    A fork costs more than a check, so items share a child until one of them makes it fail. An error
    among `_FAILURES` is confirmed to be the item's fault. Raises if `control` fails too.
    """

    def alone(item: T) -> R | HarnessError:
        try:
            return process.confirmed(lambda: work([item], _CHECK_LIMITS)[0], control, _FAILURES)
        except _FAILURES as failure:
            return failure
        except HarnessError as error:
            try:
                control()
            except HarnessError:
                raise error from None
            return error

    results: list[R | HarnessError] = []
    for start in range(0, len(items), _BATCH):
        batch = list(items[start : start + _BATCH])
        if len(batch) > 1:
            with contextlib.suppress(HarnessError):
                results += work(batch, _BATCH_LIMITS)
                continue
        results += map(alone, batch)
    return results


def _verdict(error: HarnessError) -> Verdict:
    if isinstance(error, process.LimitExceeded):
        message = f"Expanding the macros and generate loops ran into the {error}."
        return Verdict(Status.TIMEOUT, message)
    if isinstance(error, process.Crashed):
        return Verdict(Status.COMPILE_ERROR, "The SystemVerilog compiler crashes on this code.")
    return Verdict(Status.ERROR, str(error).partition("\n")[0])
