"""A module's port. Every simulation imports this, so it stands apart from the front end."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Port:
    name: str
    direction: Literal["input", "output", "inout"]
    width: int
    signed: bool = False
