"""`reference`: each task's own reference, which shows what a perfect score is."""

from collections.abc import Mapping
from typing import Any

from pytest_hwgen.core.answers import Answer, Question


class Reference:
    @property
    def identity(self) -> Mapping[str, Any]:
        return {"kind": "reference"}

    def answer(self, question: Question, index: int) -> Answer:
        return Answer(question.designs[question.reference])

    def close(self) -> None:
        pass
