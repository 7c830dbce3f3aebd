"""CAN frames, their packets on the streams, and the CRCs."""

import random
from dataclasses import dataclass

FD_LENGTHS = (*range(9), 12, 16, 20, 24, 32, 48, 64)
GENERATORS = {15: 0xC599, 17: 0x3685B, 21: 0x302899}
STUFF_COUNTS = (0b0000, 0b0011, 0b0110, 0b0101, 0b1100, 0b1111, 0b1010, 0b1001)


@dataclass
class Frame:
    id: int = 0
    ide: int = 0
    fdf: int = 0
    rtr: int = 0
    brs: int = 0
    esi: int = 0
    dlc: int = 0
    data: bytes = b""
    limit: int = 0
    inverted: tuple = ()
    """Fields in which another node sends one bit inverted, with the stuffing kept right."""

    @property
    def length(self):
        if self.fdf:
            return FD_LENGTHS[self.dlc]
        return 0 if self.rtr else min(self.dlc, 8)

    def received_words(self):
        first = self.fdf << 31 | self.ide << 30 | self.rtr << 29 | self.id
        return [first, self.esi << 5 | self.brs << 4 | self.dlc, *_words(self.data)]

    def words_to_send(self):
        """With random values in the bits that have no meaning."""
        first, second = self.received_words()[:2]
        first |= random.getrandbits(32) & (self.fdf << 29 | (0 if self.ide else 0x3FFFF))
        second |= self.limit << 8 | random.getrandbits(32) & ~(0x70F | self.fdf << 4)
        return [first, second, *_words(self.data + random.randbytes(-len(self.data) % 4))]


def _words(data):
    return [int.from_bytes(data[n : n + 4], "little") for n in range(0, len(data), 4)]


def crc(bits, width):
    """By long division. The FD start value is the same as an inverted first bit."""
    rest = int("".join(map(str, bits)), 2) ^ (width > 15) << len(bits) - 1
    rest <<= width
    while rest >> width:
        rest ^= GENERATORS[width] << rest.bit_length() - width - 1
    return rest


def _runs(width):
    """Random bits, half of the time in long runs, so that stuff bits land everywhere."""
    change, bit, value = random.choice((0.5, 0.2)), random.getrandbits(1), 0
    for _ in range(width):
        bit ^= random.random() < change
        value = value << 1 | bit
    return value


def random_frame(**fixed):
    fields = {
        "ide": int(random.random() < 0.4),
        "fdf": random.getrandbits(1),
        "rtr": int(random.random() < 0.3),
        "brs": int(random.random() < 0.7),
        "dlc": random.choice((0, 0, 1, 1, 2)),
        "id": _runs(29),
    }
    frame = Frame(**fields | fixed)
    frame.id &= -1 if frame.ide else 0x7FF << 18
    frame.rtr &= 1 - frame.fdf
    frame.brs &= frame.fdf
    frame.data = _runs(8 * frame.length).to_bytes(frame.length, "big")
    return frame


def rival(frame):
    """A frame whose arbitration field agrees with that of `frame` for a while, or to the end."""
    flipped = random.choice((0, 0, 1 << random.randrange(29), 1 << random.choice((0, 18, 28))))
    return random_frame(id=frame.id ^ flipped, ide=frame.ide ^ (random.random() < 0.3))
