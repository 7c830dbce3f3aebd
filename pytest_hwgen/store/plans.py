"""How two plans differ, in words."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pytest_hwgen.store.records import Item, Plan


def differences(first: Plan, second: Plan) -> list[str]:
    """One phrase for each difference. Empty if the plans are equal."""
    return [
        *contrast({"model": first.model}, {"model": second.model}),
        *contrast(first.settings, second.settings),
        *contrast(_choices(first), _choices(second)),
        *contrast(first.tools, second.tools),
        *_item_differences(first.items, second.items),
    ]


def is_part(part: Plan, whole: Plan) -> bool:
    """Whether `part` is `whole` with some of its items, or with all of them."""
    needed = {name: version for name, version in whole.tools.items() if name in part.tools}
    narrowed = replace(whole, items=part.items, tools=needed)
    return not differences(narrowed, part) and set(part.own_items) <= set(whole.own_items)


def same_model(first: Plan, second: Plan) -> bool:
    """Whether the runs ask the same model, under the same name and sampling settings."""
    labels_agree = (first.model, first.name) == (second.model, second.name)
    return labels_agree and not any(contrast(first.settings, second.settings))


def contrast(first: Mapping[str, Any], second: Mapping[str, Any]) -> Iterator[str]:
    for key in dict.fromkeys([*first, *second]):
        # Compared as they are stored, so that a tuple equals the list that is read back.
        one, other = (json.dumps(side.get(key), sort_keys=True) for side in (first, second))
        if json.loads(one) != json.loads(other):
            yield f"{key} {brief(one)} against {brief(other)}"


def brief(text: str, limit: int = 120) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]} ... {text[-limit // 2 :]}"


def some(names: Sequence[str], limit: int = 3) -> str:
    """The first few names, as in "a, b, c and 4 more"."""
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def _choices(plan: Plan) -> dict[str, Any]:
    return {
        "name": plan.name,
        "suite": plan.suite,
        "scores": ",".join(sorted(plan.scores)),
        "shard": plan.shard and "{}/{}".format(*plan.shard),
        "keep_broken": plan.keep_broken,
        "depth": plan.depth,
        "stimulus_seed": plan.stimulus_seed,
    }


def _item_differences(first: Sequence[Item], second: Sequence[Item]) -> Iterator[str]:
    one, other = ({item.name: item for item in items} for items in (first, second))
    if unshared := sorted(one.keys() ^ other.keys()):
        yield f"{len(one)} items against {len(other)} (only one has {some(unshared)})"
        return
    if list(one) != list(other):
        yield "the order of the items"
    if resized := [name for name in one if one[name].samples != other[name].samples]:
        yield f"samples {one[resized[0]].samples} against {other[resized[0]].samples}"
    elif changed := [name for name in one if one[name] != other[name]]:
        yield f"the problem or prompt of {some(changed)}"
