"""A model from a source that another package adds."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pytest_hwgen.core.answers import Answer, Delivery, Question
from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import HarnessError, HwgenError, InputError
from pytest_hwgen.models.base import Model, ModelOptions, Source, encodable
from pytest_hwgen.models.redaction import excerpt, redact_answer
from pytest_hwgen.models.usage import read_usage


class Extension(Model):
    """Adds the package, its version and the options to the identity, and checks each answer."""

    def __init__(
        self, kind: str, provider: str, source: Source, argument: str, options: ModelOptions
    ) -> None:
        self._name = f"The model source {kind} of {provider}"
        try:
            self._model = source(argument, options)
            own = json.loads(json.dumps(dict(self._model.identity), allow_nan=False))
        except HwgenError:
            raise
        except Exception as error:
            raise InputError(
                f"{self._name} failed to start ({excerpt(repr(error), [argument])}). "
                "Check --hwgen-model, or fix that package."
            ) from error
        self._identity = {
            "kind": kind,
            "provider": provider,
            "arguments_hash": digest(ascii((argument, options.base_url))),
            "base_model": options.base_model,
            **options.sampling.identity,
            "model": own,
        }

    @property
    def identity(self) -> Mapping[str, Any]:
        return self._identity

    def answer(self, question: Question, index: int) -> Answer:
        # The problem's own designs are its solutions, which no real model may see.
        answer = self._model.answer(replace(question, designs={}), index)
        if not (isinstance(answer, Answer) and isinstance(answer.completion, str)):
            raise HarnessError(
                f"{self._name} returned {excerpt(repr(answer))}. It must return Answer(text)."
            )
        return replace(
            answer,
            completion=redact_answer(encodable(answer.completion)),
            delivery=Delivery(answer.delivery),
            message=excerpt(answer.message),
            reasoning=redact_answer(encodable(answer.reasoning)),
            served_by=excerpt(answer.served_by),
            **read_usage(vars(answer)),
        )

    def close(self) -> None:
        self._model.close()
