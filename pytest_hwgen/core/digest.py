"""Content hashes, for cache keys and versions."""

import hashlib

import msgspec


def digest(*parts: object) -> str:
    """A hash of plain data and dataclasses, the same in every process."""
    return hashlib.sha256(msgspec.json.encode(parts, order="deterministic")).hexdigest()[:32]
