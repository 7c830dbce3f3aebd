"""The specification's faults, as masks of flipped bits."""

from itertools import combinations

WORDS, BITS = 256, 40
ALL_ONES = (1 << BITS) - 1


def _anywhere(shapes):
    return [shape << low for shape in shapes for low in range(BITS + 1 - shape.bit_length())]


SINGLES = _anywhere([0b1])
CORRECTABLE = _anywhere([0b1, 0b11, 0b111])
COLUMN_GROUPS = sorted(
    {n << low for n in range(1, 16) for low in range(0, BITS, 4)} - {*CORRECTABLE}
)
PAIRS = [1 << low | 1 << high for low, high in combinations(range(BITS), 2) if high - low > 1]
BURSTS = _anywhere(shape for shape in range(5, 32, 2) if shape != 0b111)
WRONG_ADDRESSES = [mask for mask in range(1, WORDS) if mask.bit_count() <= 2]


def describe(mask):
    return "flipped bits " + ", ".join(str(bit) for bit in range(BITS) if mask >> bit & 1)
