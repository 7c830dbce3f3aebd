"""The golden model. Linear algebra proposes the wrong beats, and the definition judges them."""

from functools import cache
from typing import NamedTuple

UNCORRECTABLE, AMBIGUOUS = 8, 9


class Block(NamedTuple):
    checks: int
    words: list
    erased: list
    """For each lane, the set of its erased beats."""

    @property
    def length(self):
        return len(self.words[0])

    def __str__(self):
        erased = [sorted(lane) for lane in self.erased]
        return f"n = {self.length}, r = {self.checks}, lanes {self.words}, erased beats {erased}"


@cache
def columns(field, length, checks):
    """For each beat, its factor in each check of C(length, checks)."""
    js = range(checks)
    body = [[field.alpha(j * (length - 2 - i)) for j in js] for i in range(1, length - 1)]
    return [[int(j == 0) for j in js], *body, [int(j == checks - 1) for j in js]]


def syndrome(field, word, checks):
    rows = zip(*columns(field, len(word), checks), strict=True)
    return [field.dot(word, row) for row in rows]


def decode(field, block):
    """The two words that must leave, and `m_axis_tuser`."""
    pairs = [(within_radius(field, block, wrong), len(wrong)) for wrong in _suspects(field, block)]
    pairs = [pair for pair in pairs if pair[0]]
    if len(pairs) == 1:
        return pairs[0]
    return block.words, AMBIGUOUS if pairs else UNCORRECTABLE


def within_radius(field, block, wrong):
    """The pair within the radius whose wrong beats are exactly `wrong`, or None."""
    if any(len(wrong) + len(erased) > block.checks for erased in block.erased):
        return None
    full, words = columns(field, block.length, block.checks), []
    for word, erased in zip(block.words, block.erased, strict=True):
        beats = sorted({*wrong, *erased})
        values = field.solve([full[i] for i in beats], syndrome(field, word, block.checks))
        if values is None:
            return None
        errors = dict(zip(beats, values, strict=True))
        words.append([symbol ^ errors.get(i, 0) for i, symbol in enumerate(word)])
    lanes = list(zip(block.words, words, block.erased, strict=True))
    if not all(any(y[i] != c[i] and i not in erased for y, c, erased in lanes) for i in wrong):
        return None
    return words if _defect(field, block, wrong, words) <= 1 else None


def _defect(field, block, wrong, words):
    """Rule 2. The unknowns are w at the wrong beats, and d0 and d1 at the erased ones."""
    checks = block.checks - len(wrong)
    short, zeros = columns(field, block.length, checks), [0] * checks
    vectors = [short[i] + zeros for i in block.erased[0]]
    vectors += [zeros + short[i] for i in block.erased[1]]
    for i in wrong:
        errors = [
            0 if i in erased else received[i] ^ word[i]
            for received, word, erased in zip(block.words, words, block.erased, strict=True)
        ]
        vectors.append([field.times[error][factor] for error in errors for factor in short[i]])
    return len(field.relations(vectors))


def _suspects(field, block):
    """The sets of beats that are all the roots of a form that annihilates both syndromes.

    Such forms of degree e make a space whose dimension is one more than the defect of a pair with
    e wrong beats. So only the lowest degree, and two dimensions, can hold a pair within the radius.
    """
    points, sequences = columns(field, block.length, 2), []
    for word, erased in zip(block.words, block.erased, strict=True):
        sequence = syndrome(field, word, block.checks)
        for i in erased:
            pairs = zip(sequence[1:], sequence, strict=False)
            sequence = [field.dot(points[i], pair) for pair in pairs]
        sequences.append(sequence)
    for degree in range(min(map(len, sequences)) + 1):
        windows = [
            [s[j + k] for s in sequences for j in range(len(s) - degree)] for k in range(degree + 1)
        ]
        if forms := field.relations(windows):
            if len(forms) > 2:
                break
            monomials = columns(field, block.length, degree + 1)
            values = [[field.dot(form, terms) for terms in monomials] for form in forms]
            if len(values) == 2:
                values += [
                    field.add_multiple(values[0], c, values[1]) for c in range(1, field.size)
                ]
            roots = [[i for i, value in enumerate(row) if not value] for row in values]
            return [beats for beats in roots if len(beats) == degree]
    return []
