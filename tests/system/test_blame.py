import logging

import pytest

from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.system import process
from pytest_hwgen.system.process.limits import OutOfTime

_ERRORS = {"F": process.Crashed, "K": process.Killed, "T": OutOfTime}
_FAILURES = (process.Crashed, process.LimitExceeded)


def outcome(history):
    """Each letter is one run of the tool, in order: it works, Fails, is Killed or Times out."""
    runs = list(history)

    def tool():
        if (run := runs.pop(0)) != ".":
            raise _ERRORS[run]("no")
        return "worked"

    try:
        result = process.confirmed(tool, tool, _FAILURES)
    except _FAILURES:
        result = "blamed"
    except HarnessError:
        result = "error"
    assert not runs
    return result


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        (".", "worked"),
        ("F.", "worked"),
        ("K.", "worked"),
        ("FF.F", "blamed"),
        ("FF..", "worked"),  # as when a full disk is freed just before the control
        ("FFF", "error"),
        ("KK.K", "error"),
        ("T.", "blamed"),
        ("TT", "error"),
    ],
)
def test_a_design_is_blamed_only_for_what_repeats_while_a_good_one_works(history, expected):
    assert outcome(history) == expected


def test_a_retry_is_logged_but_not_as_a_warning(caplog):
    with caplog.at_level(logging.DEBUG, "pytest_hwgen"):
        outcome("F.")
    assert [(r.levelname, r.getMessage()) for r in caplog.records] == [
        ("INFO", "attempt 1 failed, trying again: no")
    ]
