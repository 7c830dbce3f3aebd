"""`openai:NAME`: a model behind any OpenAI-compatible server."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from pytest_hwgen.core.answers import Answer, Delivery, Question
from pytest_hwgen.models.address import Address
from pytest_hwgen.models.base import END_OF_MODULE, Model, ModelOptions
from pytest_hwgen.models.endpoint import Endpoint
from pytest_hwgen.models.failures import Cause, RequestFailed
from pytest_hwgen.models.redaction import excerpt, redact_answer
from pytest_hwgen.models.replies import REQUEST_ID_PREFIX, ServerReply, read_answer

BASE_MODEL_TOKENS = 2048
"""Without a limit, a plain completion ends after 16 tokens."""

# A proxy may drop a request that stays silent while the model thinks.
_STREAMING = {"stream": True, "stream_options": {"include_usage": True}}
# If an error names several, as in "temperature and top_p can't both be set", the first is dropped.
_DISPENSABLE = ("generation_config", "top_k", "top_p", "seed", "stop", "temperature")
_OUT_OF_RANGE = re.compile(
    r"too (?:large|long|high|low)|maximum|minimum|exceed|\brange\b|between|at (?:most|least)"
    r"|(?:less|greater) than|must be (?:in\b|[<>])",
    re.IGNORECASE,
)


class Served(Model):
    def __init__(self, name: str, options: ModelOptions) -> None:
        self._name = name
        self._sampling = options.sampling
        self._base_model = options.base_model
        self._address = Address(options.base_url)
        self._endpoint = Endpoint(self._address)
        self._rejected: frozenset[str] = frozenset()
        """The fields that the server has been shown not to take."""
        self._is_transformers = False
        self._has_answered = False

    @property
    def identity(self) -> Mapping[str, Any]:
        # The address counts: llama.cpp, for one, serves its one model under any name.
        return {
            "kind": "openai",
            "name": self._name,
            **self._address.identity,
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
        secrets = self._address.secrets
        rejected = self._rejected
        while True:
            recognised = self._is_transformers
            sent = self._settings(self._sampling.seed_for(question, index), rejected, recognised)
            streaming = {} if "stream" in rejected else _STREAMING
            try:
                answer = self._endpoint.post(path, sent | streaming | prompt, self._read)
            except RequestFailed as failed:
                if culprit := self._culprit(failed, sent | streaming):
                    rejected |= {culprit}
                    continue
                if failed.cause is not Cause.OUTPUT_LIMIT:
                    message = f"The request failed: {excerpt(failed.detail, secrets)}"
                    return Answer("", Delivery.FAILED, message, sent=sent)
                answer = Answer("", Delivery.TRUNCATED)
            # Kept only now that it has worked, so a misread error changes no other request.
            self._rejected |= rejected
            self._has_answered = True
            if self._is_transformers and not recognised:
                continue  # that answer was not sampled as asked
            harmless = {"max_tokens", "stop", "stream"}
            if "generation_config" in sent:
                harmless.add("top_k")
            return replace(
                answer,
                completion=redact_answer(answer.completion, secrets),
                reasoning=redact_answer(answer.reasoning, secrets),
                sent=sent,
                refused=tuple(sorted(rejected - harmless)),
            )

    def close(self) -> None:
        self._endpoint.close()

    def _read(self, reply: ServerReply) -> Answer:
        # `transformers serve` decodes greedily at any temperature, unless a field of its own says
        # to sample. Other servers refuse that field. Only this one uses our request id as its own.
        self._is_transformers |= reply.id.startswith(REQUEST_ID_PREFIX)
        return read_answer(reply, base_model=self._base_model)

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
        """The field that the server objects to, if the request can be sent again without it."""
        if failed.cause is not Cause.REJECTED:
            return None
        if "stream" in sent and re.search(r"\bstream|include_usage", failed.detail, re.IGNORECASE):
            return "stream"
        named = [
            name
            for name in (*_DISPENSABLE, "max_tokens")
            if name in sent
            and re.search(rf"\b{name.replace('_', '[_-]?')}\b", failed.detail, re.IGNORECASE)
        ]
        out_of_range = _OUT_OF_RANGE.search(failed.detail)
        if not named:  # a server that can't stream doesn't always say so
            unexplained = not (out_of_range or self._has_answered)
            return "stream" if unexplained and "stream" in sent else None
        if not out_of_range:
            return named[0]
        if named[0] in ("temperature", "top_p", "top_k"):
            option = f"--hwgen-{named[0].replace('_', '-')}"
            self._endpoint.stop(f"does not take this {named[0]}", failed, f"Change {option}.")
        return None  # whether a token limit fits depends on the prompt
