"""From the results file of an author's own cocotb tests to a verdict."""

import re
from pathlib import Path
from xml.etree import ElementTree

from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.simulation.failure import EndedEarly

# A test that raises one of these has found no fault in the design.
_NOT_THE_DESIGN = (
    *("OSError", "FileNotFoundError", "PermissionError", "BlockingIOError", "BrokenPipeError"),
    *("ImportError", "ModuleNotFoundError", "KeyboardInterrupt", "InputError"),
)
_MESSAGE_CHARACTERS = 400
_FRAME = re.compile(r'File "([^"\n]+)", line \d+, in .*\n[ |]+(\S.*)')
_RAISED = re.compile(r"^[ |]*(?:\w+\.)*(\w+(?:Error|Failure))(?:: (.*))?$", re.M)
_OF_THIS_MACHINE = re.compile(r"(?<![\w)\]/])/(?:[^/\n'\"(),:]+/)+(?=\S)| at 0x[0-9a-f]{6,}(?=>)")
_LOGIC = re.compile(r"\bLogic(?:Array)?\('(\w+)'(?:, Range\([^)]*\))?\)")


def verdict(results: Path, modules: str, output: str) -> Verdict:
    """For the first test that failed. Raises `HarnessError` where the design is not the cause."""
    try:
        cases = list(ElementTree.parse(results).iter("testcase"))
    except (FileNotFoundError, ElementTree.ParseError):
        cases = []
    ran = [case for case in cases if case.find("skipped") is None]
    if not ran:
        raised = _RAISED.findall(output)
        cause = ": ".join(raised[-1]) if raised else "each was skipped"
        raise HarnessError(f"No cocotb test of {modules} ran: {_tidied(cause)}\n{output[-2000:]}")
    for number, case in enumerate(ran):
        for report in (report for report in case if report.tag in ("failure", "error")):
            kind, message = _describe(case, report)
            if kind in _NOT_THE_DESIGN or report.tag == "error":
                raise HarnessError(f"A test of {modules} could not run: {message}")
            status = Status.TIMEOUT if kind == "SimTimeoutError" else Status.MISMATCH
            failed = Verdict(status, message, number / len(ran))
            if kind in ("SimFailure", "MemoryError"):
                raise EndedEarly(failed)
            return failed
    return Verdict(Status.PASS, "", 1.0)


def _describe(case: ElementTree.Element, report: ElementTree.Element) -> tuple[str, str]:
    """The kind of exception, and one line: the test, the time, the statement and its message."""
    kind, said, traceback = report.get("type", ""), report.get("message", ""), report.text or ""
    if kind.endswith("ExceptionGroup"):  # several tasks failed at once
        traceback = traceback.partition("+---------------- 2 -")[0]
        kind, said = next(iter(_RAISED.findall(traceback)), (kind, said))
    # The lines after these explain each part of the assertion, or show a long difference.
    said = "; ".join(re.split(r"\n\s*\+ |\n  ", said)[0].splitlines())
    if kind == "SimTimeoutError":
        said = "timed out"
    elif kind not in ("AssertionError", ""):
        said = f"{kind}: {said}" if said else kind
    own = [line for file, line in _FRAME.findall(traceback) if "-packages/" not in file]
    adds_to_it = own and own[-1] not in said and not own[-1].startswith("raise AssertionError(")
    statement = f"`{own[-1]}`" if adds_to_it else ""
    stop = case.find("properties/property[@name='sim_time_stop']")
    when = "" if stop is None else f" at {float(stop.get('value', 0)):.12g} ns"
    text = ": ".join(filter(None, [f"{case.get('name')}{when}", statement, said]))
    return kind, _tidied(text)


def _tidied(text: str) -> str:
    def number(found: re.Match[str]) -> str:
        return found[1] if found[1].strip("01") else str(int(found[1], 2))

    text = _LOGIC.sub(number, _OF_THIS_MACHINE.sub("", text))
    return text[:_MESSAGE_CHARACTERS] + "..." * (len(text) > _MESSAGE_CHARACTERS)
