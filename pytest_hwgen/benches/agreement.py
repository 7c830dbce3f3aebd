"""How far a wrong design's outputs follow the expected ones, beyond what chance would give."""

from collections.abc import Sequence

from pytest_hwgen.benches.script import Reading, Step


def agreement(due: Sequence[Step], got: Sequence[tuple[Step, Reading]], width: int) -> float:
    """Cohen's kappa for each output bit that has to change, as a mean from 0 to 1.

    `due` has every expected result, and `got` those that the design gave. Outputs that are constant
    or unknown get exactly 0, however often they happen to be right.
    """

    def counts(words: list[int]) -> list[int]:
        text = "".join([f"{word:0{width}b}" for word in words])
        return [text[bit::width].count("1") for bit in range(width)]

    ones = counts([step.expected & step.checked for step in due])
    zeros = counts([~step.expected & step.checked for step in due])
    known = [(step.expected, value, step.checked & ~unknown) for step, (value, unknown) in got]
    columns = zip(
        ones,
        zeros,
        counts([checked for _, _, checked in known]),
        counts([expected & checked for expected, _, checked in known]),
        counts([value & checked for _, value, checked in known]),
        counts([(expected ^ value) & checked for expected, value, checked in known]),
        strict=True,
    )
    kappas = []
    for due_ones, due_zeros, seen, wanted, given, wrong in columns:
        if due_ones and due_zeros:
            by_chance = (wanted * given + (seen - wanted) * (seen - given)) / (seen or 1)
            kappas.append((seen - wrong - by_chance) / (due_ones + due_zeros - by_chance))
    return round(max(0.0, sum(kappas) / len(kappas)), 6) if kappas else 0.0
