from itertools import chain

from pytest_hwgen import Clocked, Problem

SPEC = """
    A receiver for standard CAN frames. `rx` is a bit of the bus in each cycle in which `sample` is
    high, which is never two cycles in a row. `byte_valid`, `ack`, `frame_valid` and `error` are 0
    except for the samples named below. Other outputs are ignored where no value is given for them.

    The receiver is idle after reset. A 0 while idle starts a frame. Fields come highest bit first:

    | Field | Bits | Rule |
    |---|---|---|
    | start | 1 | |
    | identifier | 11 | |
    | remote | 1 | |
    | extension | 1 | must be 0 |
    | reserved | 1 | any value |
    | length | 4 | |
    | data | 8 for each byte | no bytes if remote is 1; otherwise as many as length, but at most 8 |
    | CRC | 15 | |
    | CRC delimiter | 1 | must be 1 |
    | acknowledge | 1 | any value |
    | end | 7 | must be 1 |

    Stuffing: after five equal bits in a row on the bus, the last of them no later than the last CRC
    bit, the next bit is a stuff bit and must be their opposite. The row is counted from the start
    bit, and stuff bits count in it. They belong to no field.

    The CRC is right if all field bits from the start bit to the last CRC bit, as a polynomial
    with the first bit highest, are a multiple of x^15 + x^14 + x^10 + x^8 + x^7 + x^4 + x^3 + 1.

    - The last bit of each data byte gives `byte_valid`, with the byte on `data`.
    - A CRC delimiter of 1 gives `ack` if the CRC is right, and otherwise an `error` of 3.
    - The last end bit, if it is 1, gives `frame_valid`, with the frame's fields as they were sent
      on `identifier`, `remote` and `length`. The receiver is then idle.
    - A wrong stuff bit gives an `error` of 1, and a field bit that breaks its "must" one of 2.

    An error abandons the frame. The receiver then ignores the bus until eleven 1s in a row have
    followed the bit with the error, and is idle after the eleventh.
"""


class FrameError(Exception):
    pass


def remainder(bits):
    value = int(bits, 2)
    while value.bit_length() > 15:
        value ^= 0xC599 << value.bit_length() - 16
    return value


class Receiver:
    """A coroutine that reads a frame from top to bottom, and takes a bit at each `yield`."""

    def __init__(self):
        self.out, self.bus, self.fields = {}, "", ""
        self.just_sampled = False
        self.reader = self.run()
        next(self.reader)

    def allows(self, sample, rx):
        return not (sample and self.just_sampled)

    def step(self, sample, rx):
        self.out = dict.fromkeys(["data", "identifier", "remote", "length"])
        self.out |= {"byte_valid": 0, "ack": 0, "frame_valid": 0, "error": 0}
        self.just_sampled = bool(sample)
        if sample:
            self.reader.send(str(rx))
        return self.out

    def run(self):
        while True:
            if (yield) == "0":
                try:
                    yield from self.frame()
                except FrameError as error:
                    self.out["error"], quiet = error.args[0], ""
                    while quiet != "1" * 11:
                        quiet = quiet[-10:] + (yield)

    def field(self, width):
        for _ in range(width):
            if self.bus[-5:] in ("00000", "11111"):
                self.bus += yield
                if self.bus[-1] == self.bus[-2]:
                    raise FrameError(1)
            self.bus += yield
            self.fields += self.bus[-1]
        return int(self.fields[-width:], 2)

    def frame(self):
        self.bus = self.fields = "0"
        header = {"identifier": (yield from self.field(11)), "remote": (yield from self.field(1))}
        if (yield from self.field(1)):
            raise FrameError(2)
        header["length"] = (yield from self.field(5)) % 16
        for _ in range(0 if header["remote"] else min(header["length"], 8)):
            byte = yield from self.field(8)
            self.out |= {"byte_valid": 1, "data": byte}
        yield from self.field(15)
        wrong = remainder(self.fields)
        if not (yield from self.field(1)):
            raise FrameError(2)
        if wrong:
            raise FrameError(3)
        self.out["ack"] = 1
        yield
        for _ in range(7):
            if (yield) == "0":
                raise FrameError(2)
        self.out |= {"frame_valid": 1} | header


def stuffed(bits):
    bus = ""
    for bit in bits:
        bus += bit
        bus += {"00000": "1", "11111": "0"}.get(bus[-5:], "")
    return bus


def flipped(bits, place):
    return bits[:place] + "10"[int(bits[place])] + bits[place + 1 :]


def fields(rng, length, remote=0):
    bits = f"0{rng.getrandbits(11):011b}{remote:b}0{rng.getrandbits(1)}{length:04b}"
    for _ in range(0 if remote else min(length, 8)):
        bits += f"{rng.choice([0, 255, *rng.randbytes(4)]):08b}"
    return bits + f"{remainder(bits + '0' * 15):015b}"


def frames(rng):
    """Every length, a wrong bit in each place from the CRC on, and a stuff bit after the CRC."""
    for length in range(16):
        yield stuffed(fields(rng, length)) + "1" + rng.choice("01") + "1" * rng.choice([7, 7, 9])
        yield stuffed(fields(rng, length, remote=1)) + "101111111" if length % 3 == 0 else ""
    for place in range(-15, 0):
        yield stuffed(flipped(fields(rng, 0), place)) + "1" * 12
    for place in (0, *range(2, 9)):
        yield stuffed(fields(rng, 0)) + flipped("101111111", place)[: place + 1] + "1" * 11
    yield stuffed(flipped(fields(rng, 0), -1)) + "0" + "1" * 11
    for ending in ("000001", "111110"):
        while not (bus := stuffed(fields(rng, 1))).endswith(ending):
            pass
        yield bus + "101111111" + flipped(bus, len(bus) - 1) + "1" * 11
    while True:
        bus = stuffed(flipped(fields(rng, 0), 13))[:18] if rng.random() < 0.3 else "0" * 6
        yield bus + "1" * rng.choice([5, 10, 10]) + "0" + "1" * 11
        bus = stuffed(fields(rng, rng.randrange(3))) + "101111111"
        yield flipped(bus, rng.randrange(len(bus))) + "1" * 18 if rng.random() < 0.5 else bus


def samples(texts, gap):
    for text in texts:
        for bit in text:
            yield {"sample": 1, "rx": int(bit)}
            yield from gap(int(bit))


def traffic(rng):
    opening = rng.choice(["", "1", "000000" + "1" * 11, "0111111" + "1" * 11])
    texts = chain([opening], frames(rng))
    return samples(texts, lambda _: [{"sample": 0}] * (1 + (rng.random() < 0.1)))


def typical(rng):
    """Three cycles for each bit, with pauses between frames."""
    while True:
        bus = stuffed(fields(rng, rng.randint(1, 4))) + "10" + "1" * rng.randint(10, 50)
        yield from samples([bus], lambda bit: [{"sample": 0, "rx": bit}] * 2)


test_can_receiver = Problem(
    spec=SPEC,
    bench=Clocked(
        Receiver,
        latency=(1, 2),
        after_reset={"byte_valid": 0, "ack": 0, "frame_valid": 0, "error": 0},
        stimulus=traffic,
        workload=typical,
        cycles=9500,
    ),
    topics=["serial", "crc"],
)
