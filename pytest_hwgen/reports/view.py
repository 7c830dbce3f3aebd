"""The choices that change a run's scores without changing the run."""

import math
import re
from dataclasses import dataclass

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.scores import DEFAULT_THRESHOLD_FACTOR


@dataclass(frozen=True)
class Threshold:
    """T, the worst acceptable value."""

    factor: float | None = DEFAULT_THRESHOLD_FACTOR
    """A multiple of R, or None for the baseline's value."""

    def __str__(self) -> str:
        return "baseline" if self.factor is None else f"{self.factor:.15g}R"


@dataclass(frozen=True)
class View:
    ks: tuple[int, ...] = (1, 5, 10)
    threshold: Threshold = Threshold()


def parse_ks(text: str) -> tuple[int, ...]:
    words = text.replace(",", " ").split()
    if not words or not all(re.fullmatch(r"0*[1-9][0-9]{0,8}", word) for word in words):
        raise InputError(f"{text!r} is not a list of k. Give whole numbers from 1, such as 1,5,10.")
    return tuple(sorted({int(word) for word in words}))


def parse_threshold(text: str) -> Threshold:
    word = text.strip().lower()
    if word == "baseline":
        return Threshold(None)
    multiple = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?r", word)
    if not multiple or not 1 < float(multiple[1]) < math.inf:
        raise InputError(
            f"{text!r} is not a threshold. Give baseline, or a multiple of the best reference "
            "above 1, such as 2R."
        )
    return Threshold(float(multiple[1]))
