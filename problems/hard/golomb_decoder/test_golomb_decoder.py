import re

from pytest_hwgen import Clocked, Problem

SPEC = """
    Decode Exp-Golomb codes from a stream of bytes, one code in each cycle. The decoder has a queue
    of up to 16 bits, which is empty after reset. Any input may change in any cycle. The outputs
    depend on the queue as it is at the start of the cycle.

    `in_ready` is high if the queue has at most 8 bits. If `in_valid` is high too, the bits of
    `in_data`, highest first, join the back of the queue at the end of the cycle.

    `out_valid` is high if `align` is low and the queue begins with a whole symbol, one of these:

    - A code: z zeros, with z from 0 to 4, then a 1, then z more bits. Let c be its last z + 1 bits
      as a number, first bit highest. `error` is 0. With `is_signed` low, `value` is c - 1. With it
      high, `value` is c / 2 for an even c and -(c - 1) / 2 for an odd one, in two's complement.
    - Five zeros. `error` is 1, and `value` is ignored.

    If `out_ready` is high too, the symbol's bits leave the queue at the end of the cycle. `value`
    and `error` are ignored while `out_valid` is low.

    With `align` high, n mod 8 bits leave the front of the queue, where n is the number that it had
    at the start of the cycle. A byte can join in the same cycle.
"""


class Decoder:
    def __init__(self):
        self.queue = ""

    def step(self, in_valid, in_data, is_signed, align, out_ready):
        out = {"in_ready": len(self.queue) <= 8, "out_valid": 0, "value": None, "error": None}
        if align:
            self.queue = self.queue[len(self.queue) % 8 :]
        elif symbol := re.match("1|01.|001..|0001...|00001....|00000", self.queue):
            c = int(symbol[0], 2)
            value = (-(c // 2) if c % 2 else c // 2) if is_signed else c - 1
            out |= {"out_valid": 1, "error": c == 0, "value": value % 64 if c else None}
            self.queue = self.queue[symbol.end() :] if out_ready else self.queue
        if in_valid and out["in_ready"]:
            self.queue += f"{in_data:08b}"
        return out


def traffic(rng):
    feeding, taking = rng.choice([(0.9, 0.9), (0.25, 0.9), (0.9, 0.4)])
    ones = rng.choice([0.2, 0.3, 0.5])
    for _ in range(30):
        yield {
            "in_valid": rng.random() < feeding,
            "in_data": sum((rng.random() < ones) << bit for bit in range(8)),
            "align": rng.random() < 0.08,
            "out_ready": rng.random() < taking,
        }


def typical(rng):
    is_signed = rng.getrandbits(1)
    for n in range(rng.randint(4, 40)):
        yield {
            "in_valid": 1,
            "is_signed": is_signed,
            "align": n == 0,
            "out_ready": rng.random() < 0.8,
        }


test_golomb_decoder = Problem(
    spec=SPEC,
    bench=Clocked(
        Decoder,
        latency=0,
        idle={"in_valid": 0, "out_ready": 0, "align": 0},
        assume=True,
        stimulus=traffic,
        workload=typical,
        cycles=2500,
    ),
    topics=["encoding", "queue"],
)
