from pytest_hwgen import Clocked, Problem


class Scrambler:
    def __init__(self) -> None:
        self.sent = [1] * 7

    def step(self, in_valid: int, data: int) -> dict[str, int | None]:
        if not in_valid:
            return {"out_valid": 0, "scrambled": None}
        self.sent = self.sent[-7:]
        for place in range(16):
            self.sent.append(data >> place & 1 ^ self.sent[-6] ^ self.sent[-7])
        word = sum(bit << place for place, bit in enumerate(self.sent[-16:]))
        return {"out_valid": 1, "scrambled": word}


test_scrambler = Problem(
    spec="""
    Scramble a bit stream, 16 bits at a time. Each cycle in which `in_valid` is high brings the next
    16 input bits in `data`, bit 0 first, and gives the 16 matching output bits in `scrambled`.

    Output bit n is the exclusive or of input bit n and output bits n - 6 and n - 7. After a reset,
    the seven output bits before the first count as ones.

    `out_valid` repeats `in_valid`. When `in_valid` is low, the stream pauses and `scrambled` may
    have any value.
    """,
    bench=Clocked(Scrambler, latency=(1, 3), after_reset={"out_valid": 0}, idle={"in_valid": 0}),
    topics=["serial", "encoding"],
)
