"""Random frames for both directions."""

import itertools
import random

from frames import CONTROL, ERROR, IDLE, PAUSE_GROUP, PAUSE_TYPE, TAG_TYPE, TERMINATE, fcs
from receive import LineFrame
from transmit import DataFrame

# Data that looks like a control character, and the control character of a sequence ordered set.
NOISE = (0xFB, 0xFB, 0xFD, 0x55, 0xD5, 0x07, ERROR, TERMINATE, IDLE, CONTROL | 0x9C)


def chance(probability):
    return random.random() < probability


def payload(length):
    """Some are full of bytes that have a meaning elsewhere."""
    if chance(0.1):
        return b"".join(random.choices((b"\xfb\xfd", b"\x07\xfe", TAG_TYPE), k=length))[:length]
    return random.randbytes(length)


def flip(data, start=0, stop=None):
    """Inverts one bit of a byte in the range."""
    at = random.randrange(start, len(data) if stop is None else stop)
    return data[:at] + bytes([data[at] ^ 1 << random.randrange(8)]) + data[at + 1 :]


def noise(length):
    return tuple(random.choices(NOISE, k=length))


def lead_in():
    """The line during a reset and until the other is over. Some could continue an old frame."""
    return (*random.randbytes(random.choice((0, 32, 32, 32))), *noise(random.randint(64, 72)))


def outgoing(length, tags=0.5, errors=0.0, underruns=0.0, delays=0.0):
    first = random.choice([byte for byte in range(256) if byte != PAUSE_GROUP[0]])
    tci = random.getrandbits(16) if chance(tags) else None
    frame = DataFrame(bytes([first]) + payload(length - 1), tci, chance(errors))
    if chance(delays):
        frame.delays[0] = random.randint(1, random.choice((4, 6, 14)))
    if length > 8 and chance(underruns):
        later = range(1, -(-length // 8))
        for beat in random.choices(later, k=random.randint(1, 2)) + [later[-1]] * chance(0.3):
            frame.delays[beat] = random.choice((1, 1, 1, 2, 5, 20))
    return frame


def outgoing_length():
    return random.randint(*random.choice(((1, 20), (20, 52), (52, 66), (56, 80), (64, 110))))


def requests(count, longest_delay):
    return [
        (random.getrandbits(16), 0 if chance(0.2) else random.randint(1, longest_delay))
        for _ in range(count)
    ]


class Incoming:
    """Makes the frames for one station. Each has a serial number in bytes 6 and 7."""

    def __init__(self, max_length):
        self.address, self.max_length = random.randbytes(6), max_length
        self._serials = itertools.count(random.getrandbits(15))

    def frame(self, length, fields=b"", destination=None, faults=0.0, gaps=0.0):
        """`fields` are the bytes from 12 on."""
        destination = destination or random.choice((self.address, random.randbytes(6)))
        header = destination + next(self._serials).to_bytes(2, "little") + payload(4)
        data = (header + (fields or random.randbytes(2)) + payload(length))[: max(0, length - 4)]
        frame = LineFrame((data + fcs(data))[:length])
        if length > 20 and chance(faults):
            frame.data = flip(frame.data, random.choice((16, length - 4)))
        if chance(faults):
            frame.end = random.choice((ERROR, ERROR, IDLE, CONTROL | 0x9C))
        if chance(faults):
            frame.preamble, frame.after = payload(7), noise(random.choice((4, 4, 7, 15)))
        if chance(gaps):
            frame.after += (IDLE,) * random.randint(1, random.choice((8, 40)))
        return frame

    def data(self, length, tags=0.5, **options):
        return self.frame(length, TAG_TYPE * chance(tags), **options)

    def of_beats(self, beats):
        """A good frame that is delivered as that many beats, from 8 up."""
        delivered, tagged = random.randint(max(60, 8 * beats - 7), 8 * beats), chance(0.5)
        return self.frame(delivered + 4 + 4 * tagged, TAG_TYPE if tagged else b"\x08\x00")

    def pause(self, quanta, length=64, **options):
        destination = random.choice((PAUSE_GROUP, self.address))
        return self.frame(length, PAUSE_TYPE + quanta.to_bytes(2, "big"), destination, **options)

    def lookalike(self, at, destination, length=64):
        """A pause frame, but for one bit of byte `at`.

        From 6 to 11, it is a pause frame behind a tag. From 16 on, it has a tag but for one bit.
        """
        fields = PAUSE_TYPE + b"\0\3"
        if at < 6:
            return self.frame(length, fields, flip(destination, at, at + 1))
        if at < 12:
            return self.frame(length, TAG_TYPE + random.randbytes(2) + fields, destination)
        if at < 16:
            return self.frame(length, flip(fields, at - 12, at - 11), destination)
        return self.frame(length, flip(TAG_TYPE, at % 2, at % 2 + 1))

    def length(self):
        longest = self.max_length
        ranges = ((0, 8), (8, 19), (18, 22), (20, 60), (62, 66), (64, 90), (64, 90))
        return random.randint(*random.choice((*ranges, (longest - 1, longest + 6))))

    def good_and_faulty(self, count, longest=80):
        """Each faulty frame may have to be taken back from behind the frame before it."""
        ranges = ((64, longest), (64, longest), (20, 28), (20, 44), (40, 63))
        return [
            self.data(random.randint(*random.choice(ranges)), faults=0.08, gaps=0.05)
            for _ in range(count)
        ]

    def mixed(self, count, pauses, faults=0.12, gaps=0.25):
        frames = []
        for _ in range(count):
            if chance(pauses):
                quanta = random.choice((0, 0, 1, 1, 1, 2, 3))
                length = self.length() if chance(0.3) else random.randint(64, 71)
                frames.append(self.pause(quanta, length, faults=faults, gaps=gaps))
            elif chance(0.08):
                destination = random.choice((PAUSE_GROUP, self.address))
                frames.append(self.lookalike(random.randrange(19), destination))
            else:
                frames.append(self.data(self.length(), faults=faults, gaps=gaps))
        return frames
