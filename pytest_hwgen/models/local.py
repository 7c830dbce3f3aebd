"""`hf:NAME`: a model from the Hugging Face Hub or a folder, run in this process."""

import atexit
import hashlib
import importlib.util
import os
import re
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_hwgen.core.answers import Answer, Question
from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.models.base import Model, ModelOptions
from pytest_hwgen.models.redaction import excerpt

if TYPE_CHECKING:
    from pytest_hwgen.models.generation import Generator

_HUB_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?")
_MODEL_FILES = ("*.json", "*.jinja", "*.model", "*.safetensors", "*model*.bin")
_PROBES = 256
_PROBE_BYTES = 4096
INSTALL = "pip install 'torch>=2.6' 'transformers>=5'"


def installed() -> bool:
    return all(map(importlib.util.find_spec, ("torch", "transformers")))


class Local(Model):
    def __init__(self, name: str, options: ModelOptions) -> None:
        if not installed():
            raise InputError(f"An hf: model needs torch and transformers. Run `{INSTALL}`.")
        folder = Path(name).expanduser()
        if folder.is_dir():
            if not any((folder / f"{kind}config.json").exists() for kind in ("", "adapter_")):
                raise InputError(f"{folder} has no config.json. Name the folder of a saved model.")
            self._source, self._files = str(folder.absolute()), _fingerprint(folder)
        elif _HUB_NAME.fullmatch(name):
            self._source, self._files = name, ""
        else:
            raise InputError(
                f"hf:{name} is neither a folder nor a name on the Hub. Check the path."
            )
        extra = dict(options.sampling.extra_body or {})
        if not isinstance(extra.pop("chat_template_kwargs", {}), dict) or extra:
            raise InputError(
                "In --hwgen-extra-body, an hf: model takes only the object chat_template_kwargs. "
                "Remove the rest, or serve the model and use openai:."
            )
        self._name = name
        self._sampling = options.sampling
        self._base_model = options.base_model
        self._turn = threading.Lock()
        self._closed = threading.Event()
        self._generator: Generator | None = None
        self._load_error: InputError | None = None

    @property
    def identity(self) -> Mapping[str, Any]:
        source = {"files": self._files} if self._files else {"name": self._name}
        return {"kind": "hf", **source, "base_model": self._base_model, **self._sampling.identity}

    def answer(self, question: Question, index: int) -> Answer:
        # One at a time, and never in a batch, where an answer would depend on the others.
        with self._turn:
            if not self._closed.is_set():
                seed = self._sampling.seed_for(question, index)
                answer = self._loaded().generate(question, self._sampling, seed, self._closed)
            if self._closed.is_set():
                raise HarnessError("The run was stopped.")
            return answer

    def close(self) -> None:
        self._closed.set()

    def _loaded(self) -> "Generator":
        if self._generator is None and self._load_error is None:
            from pytest_hwgen.models.generation import Generator

            try:
                self._generator = Generator(self._source, base_model=self._base_model)
            except Exception as error:  # transformers raises a dozen kinds, all for the user
                self._load_error = InputError(
                    f"hf:{self._name} can't be loaded ({excerpt(str(error))}). Check its name, "
                    "or serve it and use openai: if it needs code of its own."
                )
            else:
                atexit.register(self._finish_token)
        if self._generator is None:
            raise InputError(str(self._load_error))
        return self._generator

    def _finish_token(self) -> None:
        """Python aborts if it exits while a thread is inside torch."""
        self._closed.set()
        if self._turn.acquire(timeout=10):
            self._turn.release()


def _fingerprint(folder: Path) -> str:
    """A hash of blocks from across a checkpoint's files, which avoids reading gigabytes."""
    content = hashlib.sha256()
    for path in sorted({path for pattern in _MODEL_FILES for path in folder.glob(pattern)}):
        size = path.stat().st_size
        content.update(os.fsencode(f"{path.name}/{size}/"))
        with path.open("rb") as file:
            for offset in range(0, size, max(size // _PROBES, _PROBE_BYTES)):
                file.seek(offset)
                content.update(file.read(_PROBE_BYTES))
    return content.hexdigest()[:32]
