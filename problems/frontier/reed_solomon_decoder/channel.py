"""Draws received blocks, most of them at the edge of the radius, on either side."""

import random

from model import UNCORRECTABLE, Block, columns, decode, syndrome

KINDS = {
    "plain": 4,
    "light": 1,
    "excess": 1,
    "dependent": 2,
    "hidden": 2,
    "proportional": 1,
    "outside": 1,
    "repeated root": 3,
    "sparse syndrome": 2,
    "erasures": 1,
    "rivals": 5,
}


class Channel:
    def __init__(self, field):
        self._field = field

    def block(self, length, checks, kind=None):
        kind = kind or random.choices(list(KINDS), KINDS.values())[0]
        wrong, erased = self._places(length, checks, kind)
        if kind == "rivals":
            return Block(checks, self._rivals(length, checks, wrong, erased), erased)
        errors = self._errors(length, checks, kind, wrong, erased)
        words = []
        for lane in range(2):
            target = syndrome(self._field, errors[lane], checks)
            words.append(self._word(length, target))
        if extra := self._impostor(length, checks, kind, wrong, erased):
            lane, vector = extra
            word = self._word(length, vector)
            words[lane] = self._field.add_multiple(words[lane], self._nonzero(), word)
        if kind == "sparse syndrome":
            words = [self._word(length, self._sparse(checks)) for _ in range(2)]
        return Block(checks, words, erased)

    def fullest(self, checks, count, lane, last_too):
        """A block with `count` errors and all the erasures that the radius allows, most in `lane`.

        It is correctable if a few draws find one. `last_too` makes the last beat wrong and erased.
        """
        for _ in range(12):
            length, budget = checks + random.randint(1, 4), 2 * checks + 1 - 3 * count
            forced, most = [length - 1] * last_too, min(checks - count, budget)
            wrong = _favouring(length, count, forced, 1)
            erased = [
                set(_favouring(length, min(checks - count, budget - most), [])) for _ in range(2)
            ]
            erased[lane] = set(_favouring(length, most, forced, 1))
            errors = self._errors(length, checks, "plain", wrong, erased)
            words = [self._word(length, syndrome(self._field, e, checks)) for e in errors]
            block = Block(checks, words, erased)
            if decode(self._field, block)[1] < UNCORRECTABLE:
                break
        return block

    def _nonzero(self):
        return random.randrange(1, self._field.size)

    def _sparse(self, count):
        return [self._nonzero() if random.random() < 0.25 else 0 for _ in range(count)]

    def _word(self, length, target):
        """A random word with the syndrome `target`."""
        field, checks = self._field, len(target)
        word = [random.randrange(field.size) for _ in range(length)]
        gap = field.add_multiple(target, 1, syndrome(field, word, checks))
        for i, value in enumerate(field.solve(columns(field, length, checks)[:checks], gap)):
            word[i] ^= value
        return word

    def _places(self, length, checks, kind):
        """The beats with errors, and each lane's erased beats."""
        if kind == "erasures":
            choices = (0, checks - 1, checks, checks, checks + 1, 16, 17, 32, length)
            counts = [min(length, random.choice(choices)), random.randint(0, checks)]
        else:
            most = random.choice((0, 1, 2, checks // 2, checks - 1))
            counts = [
                random.randint(kind == "repeated root", max(most, 1)),
                random.randint(0, most),
            ]
        random.shuffle(counts)
        count = max(0, min((2 * checks + 1 - sum(counts)) // 3, checks - max(counts)))
        count = {"light": random.randint(0, count), "excess": count + 1}.get(kind, count)
        if kind == "outside" or (kind == "dependent" and random.random() < 0.3):
            count = max(0, count - 1)
        wrong = _favouring(length, count, [0, length - 1, random.choice((1, length - 2))])
        first = _favouring(length, counts[0], [0, length - 1, *wrong], 0.35)
        second = _favouring(length, counts[1], [0, length - 1, *wrong, *first], 0.3)
        return wrong, [set(first), set(second)]

    def _errors(self, length, checks, kind, wrong, erased):
        field, errors = self._field, [[0] * length, [0] * length]
        for i in wrong:
            for lane in random.choice(([0], [1], *[[0, 1]] * 6)):
                errors[lane][i] = self._nonzero()
        if kind == "proportional":
            errors[1] = field.add_multiple([0] * length, self._sparse(1)[0], errors[0])
            random.shuffle(errors)
        if kind in ("dependent", "hidden"):
            # A hidden error pattern passes the first checks, so the syndrome starts with zeros.
            weights = [self._nonzero() if kind == "dependent" else 1 for _ in range(length)]
            for lane in range(2) if kind == "dependent" else [random.randrange(2)]:
                beats = sorted({*wrong, *erased[lane]})
                if kind == "dependent":
                    short = columns(field, length, max(0, checks - len(wrong)))
                else:
                    short = [c[: len(beats) - 1] for c in columns(field, length, checks)]
                values = self._relation([short[i] for i in beats])
                for i, value in zip(beats, values, strict=True):
                    errors[lane][i] = field.times[weights[i]][value]
        for lane in range(2):
            for i in erased[lane]:
                errors[lane][i] = random.choice((0, *[self._nonzero()] * 5))
        return errors

    def _impostor(self, length, checks, kind, wrong, erased):
        """A lane, and a syndrome that looks like one more error but belongs to no beat."""
        field, lane = self._field, random.randrange(2)
        if kind == "outside" and length <= field.size:
            place = random.choice(
                (length - 2, field.size - 2, random.randint(length - 2, field.size - 2))
            )
            return lane, [field.alpha(j * place) for j in range(checks)]
        if kind == "repeated root" and wrong:
            shared = [(k, i) for k in range(2) for i in wrong if i in erased[k]]
            lane, beat = random.choice(shared or [(lane, wrong[0])])
            return lane, self._derivative(length, checks, beat)
        return None

    def _derivative(self, length, checks, beat):
        """With the beat's own syndrome, it spans those whose locator has a double root there."""
        if beat in (0, length - 1):
            return [int(j == (checks - 2 if beat else 1)) for j in range(checks)]
        return [j % 2 * a for j, a in enumerate(columns(self._field, length, checks)[beat])]

    def _relation(self, vectors):
        """Random coefficients that combine `vectors` to zero."""
        values = [0] * len(vectors)
        for relation in self._field.relations(vectors):
            values = self._field.add_multiple(values, self._nonzero(), relation)
        return values

    def _rivals(self, length, checks, wrong, erased):
        """Words that a second set of beats explains as well, or seems to with a double root."""
        field, full, words = self._field, columns(self._field, length, checks), []
        shared = random.sample(wrong, min(len(wrong), random.choice((0, 0, 1, 1, 2))))
        others = [i for i in _favouring(length, length, [*erased[0], *erased[1]]) if i not in wrong]
        rival = shared + others[: len(wrong) - len(shared)]
        for lane in erased:
            own, common = sorted({*wrong} - {*shared} - lane), sorted({*shared, *lane})
            vectors = [full[i] for i in own + common + [i for i in rival if i not in common]]
            doubled = [i for i in rival if i in lane and random.random() < 0.7]
            vectors += [self._derivative(length, checks, i) for i in doubled]
            values = self._relation(vectors)[: len(own)] + [self._nonzero() for _ in common]
            target = [0] * checks
            for i, value in zip(own + common, values, strict=True):
                target = field.add_multiple(target, value, full[i])
            words.append(self._word(length, target))
        return words


def _favouring(length, count, favourites, chance=0.45):
    """`count` different beats, among which each favourite is likely."""
    first = [i for i in favourites if random.random() < chance]
    random.shuffle(first)
    return list(dict.fromkeys(first + random.sample(range(length), length)))[:count]
