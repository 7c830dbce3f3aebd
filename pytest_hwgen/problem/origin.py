"""Where in the user's Python a problem was made, which gives it a default folder and id."""

import re
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any, Self

from pytest_hwgen.system.files import read_text

_PURE = (
    "__future__|binascii|bisect|calendar|collections|dataclasses|datetime|enum|fractions|functools|"
    "hashlib|heapq|itertools|math|operator|pytest_hwgen|random|re|string|struct|typing|zlib"
)
_PURE_IMPORT = re.compile(rf"^ *(from ({_PURE})\b[.\w]* import |import ({_PURE})$)", re.M)
_REACHES_OUT = re.compile(r"\bimport\b|\b(open|exec|eval|__import__)\(")


@dataclass(frozen=True)
class Origin:
    file: Path
    """The `test_*.py` that made the problem, even through a factory, or else `caller`."""
    caller: Path
    """The file that holds the call of `Problem`."""
    modules: tuple[str, ...]
    """The names of the modules that took part."""
    variables: dict[str, Any]
    """The globals of the module that made it."""
    at_top_level: bool

    @classmethod
    def of(cls, frame: FrameType) -> Self:
        frames = [frame]
        while frame.f_back and frame.f_code.co_name != "<module>" and not _in_test_file(frame):
            frames.append(frame := frame.f_back)
        caller, last = (Path(f.f_code.co_filename).absolute() for f in (frames[0], frame))
        return cls(
            last if _in_test_file(frame) else caller,
            caller,
            tuple(f.f_globals.get("__name__", "") for f in frames),
            frame.f_globals,
            frames[0].f_code.co_name == "<module>",
        )

    @property
    def folder(self) -> Path:
        """A factory may keep the designs beside itself."""
        places = (self.file.parent, self.caller.parent)
        return next((place for place in places if (place / "baseline.sv").exists()), places[0])

    @property
    def cocotb_tests(self) -> Path:
        """A factory may hold the cocotb tests too."""
        text = read_text(self.caller, errors="replace")
        return self.caller if re.search(r"@(cocotb\.)?test\b", text) else self.file


def self_contained(code: str) -> bool:
    """Whether Python source imports no helper and reads no file, so its text says what it does."""
    return not _REACHES_OUT.search(_PURE_IMPORT.sub("", code))


def _in_test_file(frame: FrameType) -> bool:
    return Path(frame.f_code.co_filename).name.startswith("test_")
