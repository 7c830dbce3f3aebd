"""Draws styles of one architecture together, and architectures of one function apart."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor
from torch_geometric.data import Batch

from training import scoring
from training.corpus import Example, Pair, pairs
from training.network import MEMBERS, Encoder, Member, Motifs, tensors

_STEPS = 200
_LEARNING_RATE = 1e-2
_COMPOSITES = 200
"""In a step, of each label. They teach what counts in a design larger than any family's."""
_BYSTANDERS = 2
"""The parts of a composite that are only restyled, beside the one that decides its label."""


def fit(examples: Sequence[Example], seed: int) -> tuple[Encoder, float]:
    """The network, and the distance at which designs become two architectures.

    Each member leaves out some families, and the distance is chosen on those.
    """
    torch.manual_seed(seed)
    families = [pairs(list(group)) for _, group in itertools.groupby(examples, lambda e: e.family)]
    members, unseen = [], []
    for index in range(MEMBERS):
        taught = [family for n, family in enumerate(families) if n % MEMBERS != index]
        members.append(member := _teach([pair for family in taught for pair in family]))
        unseen += _distances(member, [p for family in families[index::MEMBERS] for p in family])
    return Encoder(members), -scoring.best_zero([(-d, same) for d, same in unseen])


class _Lesson:
    """Pairs as the numbers of their graphs in one batch."""

    def __init__(self, among: Sequence[Pair]) -> None:
        graphs = {e.graph.hash: e.graph for pair in among for e in pair}
        number = {name: index for index, name in enumerate(graphs)}
        self.batch = Batch.from_data_list([tensors(graph) for graph in graphs.values()])
        self.batch.apply(lambda tensor: tensor.float(), "x", "blocks", "shares")
        self.sides = torch.tensor([[number[e.graph.hash] for e in pair] for pair in among])
        self.same = torch.tensor([pair.restyled for pair in among])


def _teach(every: Sequence[Pair]) -> Member:
    among = [pair for pair in every if pair.a.graph.hash != pair.b.graph.hash]
    lesson = _Lesson(among)
    # A family with many pairs counts for more than one with few, but not in proportion.
    sizes = Counter((pair.a.family, pair.restyled) for pair in among)
    weights = torch.tensor([1 / math.sqrt(sizes[p.a.family, p.restyled]) for p in among])
    same, other = (weights * mask / weights[mask].sum() for mask in (lesson.same, ~lesson.same))

    member = Member()
    optimiser = torch.optim.AdamW(member.parameters(), _LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, _STEPS)
    for _ in range(_STEPS):
        motifs = member(lesson.batch)
        loss = (same + other) @ _losses(member.points(motifs)[lesson.sides], lesson.same)
        for label in (same, other):
            loss = loss + _composite_loss(member, motifs, lesson, label, same)
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    return member


def _composite_loss(
    member: Member, motifs: Motifs, lesson: _Lesson, deciding: Tensor, restyled: Tensor
) -> Tensor:
    draws = [deciding, *[restyled] * _BYSTANDERS]
    chosen = torch.stack([w.multinomial(_COMPOSITES, replacement=True) for w in draws], dim=1)
    swapped = torch.randint(2, chosen.shape)
    sides = [motifs.side_by_side(lesson.sides[chosen, swapped ^ side]) for side in (0, 1)]
    points = torch.stack([member.points(side) for side in sides], dim=1)
    return _losses(points, lesson.same[chosen[:, 0]]).mean()


def _losses(points: Tensor, same: Tensor) -> Tensor:
    """Logistic in the logarithm of each pair's distance, which is even odds at about 1."""
    odds = 2 * ((points[:, 0] - points[:, 1]).square().sum(dim=1) + 0.01).log()
    return torch.nn.functional.softplus(torch.where(same, odds, -odds))


def _distances(member: Member, among: Sequence[Pair]) -> list[tuple[float, bool]]:
    lesson = _Lesson(among)
    with torch.no_grad():
        a, b = member.points(member(lesson.batch))[lesson.sides].unbind(dim=1)
    return list(zip((a - b).norm(dim=1).tolist(), lesson.same.tolist(), strict=True))
