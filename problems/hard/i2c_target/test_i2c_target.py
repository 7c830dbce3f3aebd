from pytest_hwgen import Clocked, Problem

SPEC = """
    An I2C target at address 0x4B with four byte registers; register i is `registers[8*i +: 8]`.
    `sda_low` asks for the data line to be pulled low. `scl` and `sda` are synchronous samples of
    the bus, and may take any values, whatever `sda_low` is. The outputs for a cycle's inputs show
    the state after that cycle's event. After reset the target is idle, and `sda_low`, the registers
    and a 2-bit pointer are 0.

    Events come from comparing the inputs with those of the cycle before, which count as both high
    in the first cycle after reset. A rise or a fall is a change of `scl`. With `scl` high in both
    cycles, `sda` going low is a START and going high is a STOP. Both clear `sda_low` and abandon
    any frame. A STOP makes the target idle, and a START begins an address frame. While idle, the
    target ignores rises and falls.

    A frame has nine rises. Each samples the `sda` of its own cycle: the first eight give a byte,
    highest bit first. The fall after the eighth rise acts on the frame:

    | Frame | Action |
    |---|---|
    | address | If the byte's upper seven bits are 0x4B, set `sda_low`. Otherwise become idle |
    | pointer | If the byte is below 4, copy it to the pointer and set `sda_low`. Otherwise idle |
    | write | Store the byte in the pointer's register, advance the pointer and set `sda_low` |
    | read | Advance the pointer and clear `sda_low` |

    The pointer advances by 1, modulo 4. The fall after the ninth rise begins the next frame:

    | Frame | Next |
    |---|---|
    | address | read if the byte's lowest bit was 1, otherwise pointer |
    | pointer, write | write |
    | read | read if the ninth sample was 0, otherwise idle |

    That fall clears `sda_low`, unless it begins a read frame. A read frame sends the pointer's
    register: the fall that begins it, and those after its first seven rises, set `sda_low` to the
    inverse of bits 7, 6 ... 0 in turn. Nothing else changes `sda_low` or the pointer.
"""


class Target:
    def __init__(self):
        self.lines, self.frame, self.bits = (1, 1), None, ""
        self.registers, self.pointer, self.low = bytearray(4), 0, False

    def step(self, scl, sda):
        (old_scl, old_sda), self.lines = self.lines, (scl, sda)
        if scl and old_scl and sda != old_sda:
            self.frame, self.bits, self.low = None if sda else "address", "", False
        elif self.frame and scl > old_scl:
            self.bits += str(sda)
        elif self.frame and scl < old_scl:
            if len(self.bits) == 8:
                self.act(int(self.bits, 2))
            elif len(self.bits) == 9:
                self.begin_next()
            if self.frame == "read" and len(self.bits) < 8:
                self.low = f"{self.registers[self.pointer]:08b}"[len(self.bits)] == "0"
        return {"sda_low": self.low, "registers": int.from_bytes(self.registers, "little")}

    def act(self, byte):
        if {"address": byte >> 1 != 0x4B, "pointer": byte > 3}.get(self.frame):
            self.frame = None
        elif self.frame == "pointer":
            self.pointer = byte
        elif self.frame != "address":
            if self.frame == "write":
                self.registers[self.pointer] = byte
            self.pointer = (self.pointer + 1) % 4
        self.low = self.frame not in (None, "read")

    def begin_next(self):
        self.frame = {
            "address": "read" if self.bits[7] == "1" else "pointer",
            "read": "read" if self.bits[8] == "0" else None,
        }.get(self.frame, "write")
        self.bits, self.low = "", False


def message(rng, mishap):
    """The bits of a message, with one wrong bit here and there."""

    def frame(byte, ninth=0):
        byte ^= (rng.random() < mishap) << rng.randrange(8)
        return [*map(int, f"{byte:08b}"), ninth ^ (rng.random() < mishap)]

    reading, length = rng.getrandbits(1), rng.randint(1, 3)
    bits = frame(0x4B << 1 | reading) + ([] if reading else frame(rng.randrange(4)))
    for n in range(1, length + 1):
        bits += frame(rng.getrandbits(8), reading and n == length)
    return bits


def lines(*levels):
    return [{"scl": scl, "sda": sda} for scl, sda in levels]


def traffic(rng):
    """Mostly at the highest rate. Some messages are cut short, run on, or lack their START."""
    yield from lines(*rng.choice([[(1, 0)], [(1, 0)], [(1, 1), (1, 0)], [(0, 0)]]))
    while True:
        bits = message(rng, 0.15)
        bits += [rng.getrandbits(1) for _ in range(rng.choice([0, 0, 10]))]
        for bit in bits[: rng.randrange(len(bits))] if rng.random() < 0.3 else bits:
            yield from lines(*((0, rng.getrandbits(1)) for _ in range(1 + (rng.random() < 0.15))))
            yield from lines((1, bit)) * (1 + (rng.random() < 0.15))
        stop, start = [(0, 0), (1, 0), (1, 1)], [(0, 1), (1, 1), (1, 0)]
        yield from lines(*rng.choice([start, start, stop + start, [(1, 1), (1, 0)], stop]))


def typical(rng):
    while True:
        yield from lines((1, 1)) * rng.randint(40, 120) + lines((1, 0)) * 3
        for bit in [*message(rng, 0), 0]:
            yield from lines((0, bit)) * 3 + lines((1, bit)) * 3


test_i2c_target = Problem(
    spec=SPEC,
    bench=Clocked(
        Target,
        latency=(1, 2),
        after_reset={"sda_low": 0, "registers": 0},
        assume=True,
        stimulus=traffic,
        workload=typical,
        cycles=6000,
    ),
    topics=["serial", "fsm"],
    free=dict.fromkeys(
        ["pointer_q <= 2'd1;", "pointer_q <= pointer_q;"],
        "the pointer's reset can't be seen: all registers are 0 until a frame has set it",
    ),
)
