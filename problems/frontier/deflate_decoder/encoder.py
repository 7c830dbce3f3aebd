"""Writes DEFLATE streams that no compressor would, and has zlib confirm what each one means."""

import random
import zlib
from random import choice, getrandbits, randint, randrange
from typing import NamedTuple

ORDER = (16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15)
FIXED = [8] * 144 + [9] * 112 + [7] * 24 + [8] * 8, [5] * 32
ZLIB_FAULTS = {
    1: ("block type", "stored block"),
    2: ("too many", "lengths set", "repeat", "missing end", "distances set"),
    3: ("literal/length code", "distance code"),
    4: ("too far back",),
}


class Stream(NamedTuple):
    name: str
    data: bytes
    dictionary: bytes
    plain: bytes
    status: int
    cost: int = 0


def by_zlib(name, data, dictionary=b""):
    """A stream whose only fault can be that it is cut short."""
    decoder = zlib.decompressobj(-15, dictionary)
    plain = decoder.decompress(data)
    return Stream(name, data, dictionary, plain, 0 if decoder.eof else 5)


def canonical(lengths):
    """For each symbol, its code in the order in which it is sent."""
    codes, code = {}, 0
    for length in range(1, 16):
        for symbol in (s for s, own in enumerate(lengths) if own == length):
            codes[symbol] = int(f"{code:0{length}b}"[::-1][:length], 2), length
            code += 1
        code <<= 1
    return codes


def random_lengths(symbols, size, longest):
    """A complete code for these symbols, often a very lopsided one."""
    depths, lopsided = [1, 1], choice((0, 0.5, 1))
    while len(depths) < len(symbols):
        depths.sort()
        splittable = sum(depth < longest for depth in depths)
        depth = depths.pop(splittable - 1 if random.random() < lopsided else randrange(splittable))
        depths += [depth + 1] * 2
    random.shuffle(depths)
    if getrandbits(1):
        depths.sort()  # gives runs
    chosen = dict(zip(sorted(symbols), depths, strict=False))
    return [chosen.get(symbol, 0) for symbol in range(size)]


def split_length(length):
    """A symbol, its extra bits, and their number."""
    if length == 258:
        return choice(((285, 0, 0), (285, 0, 0), (284, 31, 5)))
    extra = max((length - 3).bit_length() - 3, 0)
    return 257 + 4 * extra + (length - 3 >> extra), length - 3 & (1 << extra) - 1, extra


def split_distance(distance):
    extra = max((distance - 1).bit_length() - 2, 0)
    return 2 * extra + (distance - 1 >> extra), distance - 1 & (1 << extra) - 1, extra


def runs(lengths):
    """The code-length symbols for a sequence, each with its extra bits and their number."""
    at = 0
    while at < len(lengths):
        same = next((n for n, x in enumerate(lengths[at:]) if x != lengths[at]), len(lengths) - at)
        forms = [(16, 3, 6, 2)] * bool(at and lengths[at - 1] == lengths[at])
        forms += [(17, 3, 10, 3), (18, 11, 138, 7), (18, 11, 138, 7)] * (lengths[at] == 0)
        if forms := [form for form in forms if form[1] <= same]:
            symbol, least, most, extra = choice(forms)
            count = choice((min(same, most), randint(least, min(same, most))))
            yield symbol, count - least, extra
            at += count
        else:
            yield lengths[at], 0, 0
            at += 1


class Encoder:
    """A token is a literal, or a pair of a length and a distance."""

    def __init__(self, dictionary=0):
        self.dictionary = random.randbytes(dictionary)
        self.history, self.cost, self._value, self.bits = bytearray(self.dictionary), 0, 0, 0

    def put(self, value, bits):
        self._value |= value << self.bits
        self.bits += bits

    def tokens(self, count, matches=0.5, lengths=(3, 4, 5, 9, 9, 20, 70), reach=None):
        """Draws tokens, and adds their bytes. Each of `lengths` is the top of a range."""
        drawn = []
        for _ in range(count):
            if self.history and random.random() < matches:
                farthest = min(len(self.history), 32768)
                most = min(farthest, choice(reach or (4, 12, 24, 40, 300, 4000, 32768, 32768)))
                top = choice(lengths)
                token = choice((top, randint(3, top))), choice((most, *[randint(1, most)] * 4))
            else:
                token = getrandbits(8)
            drawn.append(self.add(token))
        return drawn

    def add(self, token):
        if isinstance(token, int):
            self.history.append(token)
            self.cost += 1
        else:
            for _ in range(token[0]):
                self.history.append(self.history[-token[1]])
            self.cost += 1 + -(-token[0] // 4)
        return token

    def stored(self, size, final=0, damage=0):
        self.put(final, 3)
        self.put(getrandbits(-self.bits % 8), -self.bits % 8)
        self.put((size | (size ^ 0xFFFF) << 16) ^ damage, 32)
        data = random.randbytes(size)
        self.put(int.from_bytes(data, "little"), 8 * size)
        self.history += b"" if damage else data
        self.cost += 4 + -(-size // 4)

    def fixed(self, tokens, final=0, end=True):
        self.put(final | 2, 3)
        self.cost += 4
        self._body(self._split(tokens), *FIXED, end)

    def dynamic(self, tokens, final=0, spare=None, lengths=None):
        """`spare` symbols get a code without being used. `lengths` gives both codes instead."""
        items = self._split(tokens)
        main, side = lengths or self._draw_lengths(items, spare)
        self.header(main, side, final)
        self._body(items, main, side, True)

    def _draw_lengths(self, items, spare):
        spare = choice((0, 5, 40, 286)) if spare is None else spare
        main = {256, *(item[0][0] for item in items), *random.sample(range(286), spare)}
        side = {item[1][0] for item in items if item[1]} | {*random.sample(range(30), spare // 10)}
        main = random_lengths(main, choice((max(main) + 1, 286)), 15)
        side = random_lengths(side, choice((max(side, default=0) + 1, 30)), 15)
        return main, side

    def header(self, main, side, final=0, sequence=None, spoil=None):
        """`spoil` changes the lengths of the code-length code."""
        sequence = sequence or list(runs(main + side))
        lengths = random_lengths({0, 8, *(symbol for symbol, _, _ in sequence)}, 19, 7)
        codes = canonical(lengths)
        if spoil:
            spoil(lengths)
        given = choice((19, max(n for n, symbol in enumerate(ORDER) if lengths[symbol]) + 1))
        self.put(final | 4 | len(main) - 257 << 3 | len(side) - 1 << 8 | given - 4 << 13, 17)
        for symbol in ORDER[:given]:
            self.put(lengths[symbol], 3)
        for symbol, *extra in sequence:
            self.put(*codes[symbol])
            self.put(*extra)
        self.cost += 750

    def _split(self, tokens):
        return [
            ((t, 0, 0), None) if isinstance(t, int) else (split_length(t[0]), split_distance(t[1]))
            for t in tokens
        ]

    def _body(self, items, main, side, end):
        codes = canonical(main), canonical(side)
        for item in items + [((256, 0, 0), None)] * end:
            for table, part in zip(codes, item, strict=True):
                if part:
                    self.put(*table[part[0]])
                    self.put(*part[1:])

    def stream(self, name, status=0, trailing=0):
        self.put(getrandbits(-self.bits % 8), -self.bits % 8)
        data = self._value.to_bytes(self.bits // 8, "little") + random.randbytes(trailing)
        plain = bytes(self.history[len(self.dictionary) :])
        try:
            confirmed = by_zlib(name, data, self.dictionary)[3:5] == (plain, status)
        except zlib.error as error:
            confirmed = any(words in str(error) for words in ZLIB_FAULTS.get(status, ()))
        if not confirmed:  # an OSError is charged to the problem, and not to the design
            raise OSError(f"zlib disagrees with the bench on {name}")
        return Stream(name, data, self.dictionary, plain, status, self.cost)
