"""`reference`: each task's own reference, which shows what a perfect score is."""

from collections.abc import Mapping
from typing import Any

from pytest_hwgen.core.answers import Answer, Question
from pytest_hwgen.models.base import Model, ModelOptions


class Reference(Model):
    def __init__(self, argument: str, options: ModelOptions) -> None:
        pass

    @property
    def identity(self) -> Mapping[str, Any]:
        return {"kind": "reference"}

    def answer(self, question: Question, index: int) -> Answer:
        return Answer(question.designs[question.reference])
