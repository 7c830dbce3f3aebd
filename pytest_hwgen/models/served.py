"""`openai:NAME`: a model behind any OpenAI-compatible server."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from pytest_hwgen.core.answers import Answer, Delivery, Question
from pytest_hwgen.models import responses_api
from pytest_hwgen.models.address import Address
from pytest_hwgen.models.base import END_OF_MODULE, Model, ModelOptions
from pytest_hwgen.models.endpoint import NOT_CHAT, Endpoint
from pytest_hwgen.models.failures import Cause, RequestFailed, exceeds_context
from pytest_hwgen.models.redaction import excerpt, redact_answer, redact_fields, secret_values
from pytest_hwgen.models.replies import REQUEST_ID_PREFIX, ServerReply, read_answer

BASE_MODEL_TOKENS = 2048
"""Without a limit, a plain completion ends after 16 tokens."""

_CHAT, _PLAIN = "/chat/completions", "/completions"
_PROMPT_FIELD = {_CHAT: "messages", _PLAIN: "prompt", responses_api.PATH: "input"}
# A proxy may drop a request that stays silent while the model thinks.
_WITH_USAGE: dict[str, Any] = {"stream": True, "stream_options": {"include_usage": True}}
_STREAMING = {_CHAT: _WITH_USAGE, _PLAIN: _WITH_USAGE, responses_api.PATH: {"stream": True}}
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
        self._extra_body = dict(options.sampling.extra_body or {})
        self._base_model = options.base_model
        self._address = Address(options.base_url)
        self._secrets = [*self._address.secrets, *secret_values(self._extra_body)]
        self._endpoint = Endpoint(self._address, self._secrets)
        self._path = responses_api.PATH if self._address.names_responses_api else _CHAT
        if self._base_model:
            self._path = _PLAIN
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
            **self._sampling.identity,
        }

    def answer(self, question: Question, index: int) -> Answer:
        path, rejected = self._path, self._rejected
        not_chat: RequestFailed | None = None
        while True:
            recognised = self._is_transformers
            sent = self._settings(self._sampling.seed_for(question, index), rejected, recognised)
            if path == responses_api.PATH:
                rejected |= responses_api.LACKS & (sent.keys() - self._extra_body.keys())
                sent = responses_api.settings({k: v for k, v in sent.items() if k not in rejected})
            streaming = {} if "stream" in rejected else _STREAMING[path]
            prompt = question.prompt.prefix if path == _PLAIN else question.messages
            body = sent | streaming | {_PROMPT_FIELD[path]: prompt}
            try:
                answer = self._endpoint.post(path, body, self._read, guessed_path=bool(not_chat))
            except RequestFailed as failed:
                if failed.cause is Cause.OTHER_API and path == _CHAT:
                    path, rejected, not_chat = responses_api.PATH, self._rejected, failed
                    continue
                if culprit := self._culprit(failed, sent | streaming):
                    rejected |= {culprit}
                    continue
                if failed.cause in (Cause.OTHER_API, Cause.NOT_FOUND):
                    self._endpoint.stop(not_chat or failed, *NOT_CHAT)
                if failed.cause is not Cause.OUTPUT_LIMIT:
                    message = f"The request failed: {excerpt(failed.detail, self._secrets)}"
                    return Answer("", Delivery.FAILED, message, sent=redact_fields(sent))
                answer = Answer("", Delivery.TRUNCATED)
            # Kept only now that it has worked, so a misread error changes no other request.
            self._path, self._has_answered = path, True
            self._rejected |= rejected
            if self._is_transformers and not recognised:
                continue  # that answer was not sampled as asked
            harmless = {"max_tokens", "stop", "stream"}
            if "generation_config" in sent:
                harmless.add("top_k")
            return replace(
                answer,
                completion=redact_answer(answer.completion, self._secrets),
                reasoning=redact_answer(answer.reasoning, self._secrets),
                served_by=excerpt(answer.served_by, self._secrets),
                sent=redact_fields(sent),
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
        settings = {"model": self._name, **asdict(self._sampling), "seed": seed, "extra_body": None}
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
        kept = {k: v for k, v in settings.items() if v is not None and k not in rejected}
        return kept | self._extra_body

    def _culprit(self, failed: RequestFailed, sent: Mapping[str, Any]) -> str | None:
        """The field that the server objects to, if the request can be sent again without it."""
        if failed.cause not in (Cause.REJECTED, Cause.OTHER_API):
            return None
        if "stream" in sent and re.search(r"\bstream|include_usage", failed.detail, re.IGNORECASE):
            return "stream"

        def named(*fields: str) -> list[str]:
            patterns = {name: re.escape(name).replace("_", "[_.-]?") for name in fields}
            return [n for n, p in patterns.items() if re.search(rf"\b{p}\b", failed.detail, re.I)]

        ours = sent.keys() - self._extra_body.keys()
        culprits = [name for name in named(*_DISPENSABLE, "max_tokens") if name in ours]
        out_of_range = _OUT_OF_RANGE.search(failed.detail)
        if culprits and not out_of_range:
            return culprits[0]
        if culprits and culprits[0] in ("temperature", "top_p", "top_k"):
            option = f"--hwgen-{culprits[0].replace('_', '-')}"
            self._endpoint.stop(failed, f"does not take this {culprits[0]}", f"Change {option}.")
        if self._has_answered or exceeds_context(failed.detail):
            return None  # whether a token limit fits depends on the prompt
        # Without these, the run would score another model than the one that it names.
        if self._sampling.reasoning_effort and named("reasoning_effort", "reasoning", "effort"):
            fix = "Change --hwgen-reasoning-effort, or leave it out."
            self._endpoint.stop(failed, "does not take this reasoning effort", fix)
        for name in named(*self._extra_body):
            self._endpoint.stop(failed, f"does not take this {name}", "Change --hwgen-extra-body.")
        # A server that can't stream doesn't always say so.
        return "stream" if "stream" in sent and not out_of_range else None
