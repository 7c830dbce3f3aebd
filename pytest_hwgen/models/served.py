"""`openai:NAME`: a model behind any OpenAI-compatible server."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from pytest_hwgen.core.answers import Answer, Delivery, Question
from pytest_hwgen.models.base import END_OF_MODULE, Model, ModelOptions
from pytest_hwgen.models.endpoint import REQUEST_ID_PREFIX, Endpoint
from pytest_hwgen.models.redaction import excerpt, redact_answer
from pytest_hwgen.models.replies import RequestFailed, Trouble, read_answer

BASE_MODEL_TOKENS = 2048
"""Without a limit, a plain completion ends after 16 tokens."""

# Where a complaint names several, as in "temperature and top_p can't both be set", the first goes.
_DISPENSABLE = ("generation_config", "top_k", "top_p", "seed", "stop", "temperature")
_OUT_OF_RANGE = re.compile(
    r"too (?:large|long|high|low)|maximum|minimum|exceed|\brange\b|between|at (?:most|least)"
    r"|(?:less|greater) than|must be (?:in\b|[<>])",
    re.IGNORECASE,
)
# `transformers serve` takes a temperature and then decodes greedily, unless a field of its own says
# to sample. Other servers refuse that field, so it is sent once this one has given itself away, by
# using our request id, unchanged, as the id of its reply.
_SIGNED_BY_TRANSFORMERS = re.compile(rf'"id":\s*"{REQUEST_ID_PREFIX}'.encode())


class Served(Model):
    def __init__(self, name: str, options: ModelOptions) -> None:
        self._name = name
        self._sampling = options.sampling
        self._base_model = options.base_model
        self._endpoint = Endpoint(options.base_url)
        self._rejected: frozenset[str] = frozenset()
        """The fields that the server has been shown not to take."""
        self._is_transformers = False

    @property
    def identity(self) -> Mapping[str, Any]:
        # The address counts: llama.cpp, for one, serves its one model under any name.
        return {
            "kind": "openai",
            "name": self._name,
            "base_url": self._endpoint.label,
            "base_model": self._base_model,
            **asdict(self._sampling),
        }

    def answer(self, question: Question, index: int) -> Answer:
        prompt: dict[str, Any]
        if self._base_model:
            path, prompt = "/completions", {"prompt": question.prompt.prefix}
        else:
            messages = [{"role": "user", "content": question.prompt.text}]
            path, prompt = "/chat/completions", {"messages": messages}
        keys = self._endpoint.keys
        rejected = self._rejected
        while True:
            recognised = self._is_transformers
            sent = self._settings(self._sampling.seed_for(question, index), rejected, recognised)
            try:
                answer = self._endpoint.post(path, sent | prompt, self._read)
            except RequestFailed as failed:
                if culprit := self._culprit(failed, sent):
                    rejected |= {culprit}
                    continue
                message = f"The request failed: {excerpt(failed.detail, keys)}"
                return Answer("", Delivery.FAILED, message, sent=sent)
            # Kept only now that it has worked, so a misread complaint changes no other request.
            self._rejected |= rejected
            if self._is_transformers and not recognised:
                continue  # that answer was not sampled as asked
            honoured = {"max_tokens", "stop"} | (
                {"top_k"} if "generation_config" in sent else set()
            )
            return replace(
                answer,
                completion=redact_answer(answer.completion, keys),
                reasoning=redact_answer(answer.reasoning, keys),
                sent=sent,
                refused=tuple(sorted(rejected - honoured)),
            )

    def close(self) -> None:
        self._endpoint.close()

    def _read(self, body: bytes) -> Answer:
        answer = read_answer(body, base_model=self._base_model)
        if _SIGNED_BY_TRANSFORMERS.search(body):
            self._is_transformers = True
        return answer

    def _settings(self, seed: int, rejected: frozenset[str], transformers: bool) -> dict[str, Any]:
        settings = {"model": self._name, **asdict(self._sampling), "seed": seed}
        if self._base_model:
            settings["max_tokens"] = self._sampling.max_tokens or BASE_MODEL_TOKENS
            settings["stop"] = [END_OF_MODULE]
        if transformers:
            own = {"do_sample": self._sampling.temperature > 0, "top_k": settings.pop("top_k") or 0}
            settings["generation_config"] = json.dumps(own)
        # The old name goes first: a server that wants the new one says so, but one that knows
        # only the old one may ignore the new.
        if "max_tokens" in rejected:
            settings["max_completion_tokens"] = settings["max_tokens"]
        return {k: v for k, v in settings.items() if v is not None and k not in rejected}

    def _culprit(self, failed: RequestFailed, sent: Mapping[str, Any]) -> str | None:
        """The field to do without, if that is what the server objects to."""
        if failed.trouble is not Trouble.REJECTED:
            return None
        named = [
            name
            for name in (*_DISPENSABLE, "max_tokens")
            if name in sent
            and re.search(rf"\b{name.replace('_', '[_-]?')}\b", failed.detail, re.IGNORECASE)
        ]
        if not named:
            return None
        if not _OUT_OF_RANGE.search(failed.detail):
            return named[0]
        if named[0] in ("temperature", "top_p", "top_k"):
            option = f"--hwgen-{named[0].replace('_', '-')}"
            self._endpoint.stop(f"does not take this {named[0]}", failed, f"Change {option}.")
        return None  # whether a token limit fits depends on the prompt
