"""Sampling with transformers. Importing this module takes seconds."""

import re
import threading
from pathlib import Path
from typing import Any

import jinja2
import torch
import transformers
from huggingface_hub import try_to_load_from_cache

from pytest_hwgen.core.answers import Answer, Delivery, Question
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.models.base import END_OF_MODULE, Sampling, through_end_of_module

DEFAULT_TOKENS = 8192
"""A small model can repeat itself to the end of a very long context."""

# Special tokens that frame a turn or pad it. All others are kept, since they may mark reasoning.
_FRAMING = re.compile(
    r"pad|eo[stm]|turn|im_(?:start|end)|end.?of.?(?:text|sentence)|(?-i:(?:START|END)_(?:RESP|TEXT))",
    re.IGNORECASE,
)
_OPENS_REASONING = re.compile(r"(?:<[\w:]*think>|<\|channel>thought)\s*\Z")

# Untyped, so that checking this package does not depend on the extra being installed.
_library: Any = transformers


class Generator:
    def __init__(self, source: str, *, base_model: bool) -> None:
        _library.logging.disable_progress_bar()
        self._tokenizer = _library.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        self._model = _library.AutoModelForCausalLM.from_pretrained(
            source, trust_remote_code=False, dtype="auto"
        )
        if torch.accelerator.is_available():
            self._model.to(torch.accelerator.current_accelerator())
        self._chat = not base_model and bool(self._tokenizer.chat_template)
        own = self._model.generation_config.eos_token_id
        ends = [*(own if isinstance(own, list) else [own]), self._tokenizer.eos_token_id]
        self._ends = [token for token in dict.fromkeys(ends) if token is not None]
        self._dropped = {*self._ends, self._tokenizer.pad_token_id, self._tokenizer.bos_token_id}
        for number, token in self._tokenizer.added_tokens_decoder.items():
            if token.special and (not self._chat or _FRAMING.search(token.content)):
                self._dropped.add(number)
        # A model's own top-k or repetition penalty would apply without appearing in any record.
        self._model.generation_config = _library.GenerationConfig(
            eos_token_id=self._ends or None, pad_token_id=next(iter(self._ends), None)
        )
        config = self._model.config.get_text_config()
        self._context: int | None = getattr(config, "max_position_embeddings", None)
        # The Hub's cache keeps each revision's files in a folder that is named after it.
        cached = Path(source).is_dir() or try_to_load_from_cache(source, "config.json")
        self._version = f"{source} {Path(cached).parent.name}" if isinstance(cached, str) else ""

    def generate(
        self, question: Question, sampling: Sampling, seed: int, stopped: threading.Event
    ) -> Answer:
        tokens = self._encode(question, sampling)
        given = tokens.shape[1]
        limit = sampling.max_tokens or DEFAULT_TOKENS
        if self._context is not None:
            limit = min(limit, self._context - given)
        if limit < 1:
            message = f"The prompt has {given} tokens, and the model's context {self._context}."
            return Answer("", Delivery.FAILED, message, prompt_tokens=given)

        def should_stop(so_far: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
            latest = so_far[0, given:][-len(END_OF_MODULE) :]
            ended = not self._chat and END_OF_MODULE in self._tokenizer.decode(latest)
            return torch.tensor([ended or stopped.is_set()], device=so_far.device)

        settings = sampling.identity | {"max_tokens": limit, "seed": seed, "chat": self._chat}
        sent = {name: value for name, value in settings.items() if value is not None}
        try:
            output = self._model.generate(
                tokens,
                attention_mask=torch.ones_like(tokens),
                max_new_tokens=limit,
                do_sample=False,
                logits_processor=_library.LogitsProcessorList([_Draw(sampling, seed)]),
                stopping_criteria=_library.StoppingCriteriaList([should_stop]),
            )
        except torch.OutOfMemoryError:
            return Answer("", Delivery.FAILED, "The device ran out of memory.", sent=sent)
        new = output[0, given:].tolist()
        before, text = self._decode(tokens[0].tolist()), self._decode(new)
        if self._chat:
            # If the template opened the reasoning, a reply that never closes it holds only drafts.
            text = "".join(_OPENS_REASONING.findall(before)) + text
        else:
            # Alone, the first token can lose its leading space, and so join the prefix's last word.
            joined = self._decode(output[0].tolist())
            text = joined[len(before) :] if joined.startswith(before) else text
        whole = new[-1] in self._ends or (not self._chat and END_OF_MODULE in text)
        return Answer(
            text if self._chat else through_end_of_module(text),
            Delivery.WHOLE if whole else Delivery.TRUNCATED,
            sent=sent,
            prompt_tokens=given,
            completion_tokens=len(new),
            served_by=self._version,
        )

    def _decode(self, tokens: list[int]) -> str:
        kept = [token for token in tokens if token not in self._dropped]
        text: str = self._tokenizer.decode(
            kept, skip_special_tokens=False, clean_up_tokenization_spaces=False
        )
        return text

    def _encode(self, question: Question, sampling: Sampling) -> torch.Tensor:
        variables = dict((sampling.extra_body or {}).get("chat_template_kwargs", {}))
        if sampling.reasoning_effort:
            variables["reasoning_effort"] = sampling.reasoning_effort
        for name in variables:
            if not self._chat or name not in str(self._tokenizer.chat_template):
                raise InputError(f"No chat template of this model uses {name}. Leave it out.")
        text = question.prompt.prefix
        if self._chat:
            try:
                text = self._tokenizer.apply_chat_template(
                    question.messages, add_generation_prompt=True, tokenize=False, **variables
                )
            except jinja2.TemplateError as error:
                raise InputError(
                    f"The model's chat template refuses the messages ({error}). "
                    "If it takes no system message, put that text in --hwgen-prompt."
                ) from None
        encoded = self._tokenizer(text, add_special_tokens=not self._chat, return_tensors="pt")
        tokens: torch.Tensor = encoded["input_ids"].to(self._model.device)
        return tokens


class _Draw:
    """Samples a token and rules out the rest.

    transformers would draw from torch's global generator, which any other thread can disturb.
    """

    def __init__(self, sampling: Sampling, seed: int) -> None:
        self._random = torch.Generator().manual_seed(seed)
        self._warpers = []
        if sampling.temperature > 0:
            self._warpers.append(_library.TemperatureLogitsWarper(float(sampling.temperature)))
            if sampling.top_k is not None:
                self._warpers.append(_library.TopKLogitsWarper(sampling.top_k))
            self._warpers.append(_library.TopPLogitsWarper(sampling.top_p))

    def __call__(self, tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        if not self._warpers:
            return scores
        for warper in self._warpers:
            scores = warper(tokens, scores)
        drawn = torch.multinomial(scores.softmax(-1).cpu(), 1, generator=self._random)
        return torch.full_like(scores, -torch.inf).scatter(1, drawn.to(scores.device), 0.0)
