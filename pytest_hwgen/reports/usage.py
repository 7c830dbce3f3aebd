"""Tokens, cost and the served version, summed over a run's samples."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pytest_hwgen.core.answers import total_usage
from pytest_hwgen.reports.series import count
from pytest_hwgen.store.plans import some
from pytest_hwgen.store.records import Sample


@dataclass(frozen=True)
class Cost:
    total: float
    samples: int
    """How many samples have a known cost."""

    def text(self, samples: int) -> str:
        share = f" for {self.samples:,} of {count(samples, 'sample')}" * (self.samples < samples)
        return f"{self.total:,.{2 if self.total >= 1 else 6}f}{share}"


def tokens(samples: Sequence[Sample]) -> dict[str, int]:
    """By kind: prompt, completion, reasoning and cached, where any were counted."""
    totals = total_usage(samples).items()
    return {kind.removesuffix("_tokens"): n for kind, n in totals if n and kind != "cost"}


def cost(samples: Sequence[Sample]) -> Cost | None:
    known = [sample.cost for sample in samples if sample.cost is not None]
    return Cost(round(sum(known), 10), len(known)) if known else None


def served_by(samples: Sequence[Sample]) -> dict[str, int]:
    """The number of replies from each version that a server named."""
    versions = (turn.served_by for sample in samples for turn in (*sample.earlier, sample))
    return dict(sorted(Counter(filter(None, versions)).items()))


def versions_text(versions: Mapping[str, int]) -> str:
    return some([f"{name} ({count(number, 'answer')})" for name, number in versions.items()], 5)
