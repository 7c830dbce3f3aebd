"""Reads token counts and cost, under the names that servers, agents and our own files give them."""

from collections.abc import Mapping
from typing import Any

from pytest_hwgen.models.base import as_count, as_mapping

# Our own name comes first, then those of Chat Completions and of the Responses API.
_PLACES = {
    "prompt_tokens": ("input_tokens",),
    "completion_tokens": ("output_tokens",),
    "reasoning_tokens": (
        "completion_tokens_details.reasoning_tokens",
        "output_tokens_details.reasoning_tokens",
    ),
    "cached_tokens": ("prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens"),
}


def read_usage(usage: Mapping[str, Any]) -> dict[str, Any]:
    """The usage fields of an `Answer`. A figure that is missing or invalid is None."""

    def at(place: str) -> Any:
        group, _, name = place.rpartition(".")
        return (as_mapping(usage.get(group)) if group else usage).get(name)

    found: dict[str, Any] = {"cost": _amount(at("cost"))}
    if found["cost"] is not None and usage.get("is_byok"):  # OpenRouter's cost is then its fee
        found["cost"] += _amount(at("cost_details.upstream_inference_cost")) or 0
    for name, places in _PLACES.items():
        counts = (as_count(at(place)) for place in (name, *places))
        found[name] = next((count for count in counts if count is not None), None)
    return found


def _amount(value: Any) -> float | None:
    return float(value) if type(value) in (int, float) and 0 <= value < 2**32 else None
