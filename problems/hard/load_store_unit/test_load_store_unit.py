from pytest_hwgen import Clocked, Problem

SPEC = """
    A load/store unit that splits misaligned accesses for a little-endian memory of 32-bit words.

    The unit is idle after reset. `req_ready` is high exactly while it is idle, and `mem_valid`
    exactly while it is not. If `req_valid` is high in an idle cycle, the unit takes the request and
    is busy from the next cycle. The `req_` inputs may change in any cycle.

    A request covers 1, 2, 4 or 4 bytes for a `req_size` of 0, 1, 2 or 3, upwards from the byte
    address `req_address`; address 255 is followed by 0. It is a store of the low bytes of
    `req_data` if `req_store` is high, and otherwise a load. It makes one transfer for each word
    that it touches, starting with the word of `req_address`. During a transfer:

    - `mem_address` is the word's address, and `mem_write` is high for a store.
    - `mem_strobes[k]` is high if the request covers byte k of that word, for loads too.
    - For a store, `mem_wdata` has the bytes to be written in their lanes, and zeros in the others.

    A transfer ends with the first cycle in which `mem_ack` is high. `mem_error` and `mem_rdata`,
    the whole word, count only in that cycle. If that is the request's last transfer, or
    `mem_error` is high, then `done` is high in the same cycle and the unit is idle in the next.
    Otherwise the second transfer begins in the next cycle. `mem_ack` has no effect while idle.

    With `done`, `fault` is `mem_error`. For a load without a fault, `result` is then the loaded
    value: zero-extended if the request had `req_unsigned` high, and otherwise sign-extended.
    `done` is low in all other cycles. Outputs are ignored where no value is given for them here.
"""


class Unit:
    def __init__(self):
        self.places = []  # the byte addresses still to transfer

    def step(self, req_valid, mem_ack, mem_error, mem_rdata, **request):
        out = dict.fromkeys(
            ["mem_write", "mem_address", "mem_strobes", "mem_wdata", "fault", "result"]
        )
        out |= {"req_ready": not self.places, "mem_valid": bool(self.places), "done": 0}
        if not self.places:
            if req_valid:
                self.take(**request)
            return out
        word = self.places[0] // 4
        lanes = [place % 4 for place in self.places if place // 4 == word]
        out |= {
            "mem_write": self.store,
            "mem_address": word,
            "mem_strobes": sum(1 << k for k in lanes),
        }
        if self.store:
            out["mem_wdata"] = sum(b << 8 * k for k, b in zip(lanes, self.data, strict=False))
        if mem_ack:
            self.loaded += [mem_rdata >> 8 * k & 255 for k in lanes]
            self.data = self.data[len(lanes) :]
            self.places = [] if mem_error else self.places[len(lanes) :]
            if not self.places:
                out |= {"done": 1, "fault": mem_error}
            if not (self.places or self.store or mem_error):
                out["result"] = int.from_bytes(self.loaded, "little", signed=self.signed) % 2**32
        return out

    def take(self, req_store, req_size, req_unsigned, req_address, req_data):
        self.places = [(req_address + n) % 256 for n in range((1, 2, 4, 4)[req_size])]
        self.store, self.signed = req_store, not req_unsigned
        self.data, self.loaded = req_data.to_bytes(4, "little"), []


def traffic(rng):
    yield {
        "req_valid": rng.random() < 0.8,
        "mem_ack": rng.random() < 0.65,
        "mem_error": rng.random() < 0.1,
        "mem_rdata": rng.getrandbits(32),
    }


def typical(rng):
    """A third are stores and most are aligned. The memory takes one or two cycles."""
    size = rng.choice([0, 1, 2, 2])
    address = rng.getrandbits(8) & (-1 if rng.random() < 0.15 else -1 << size)
    for _ in range(rng.randrange(6)):
        yield {"req_valid": 0, "mem_ack": 0}
    request = {"req_store": rng.random() < 0.35, "req_size": size, "req_address": address}
    yield request | {"req_valid": 1, "mem_ack": 0}
    for _ in range(1 + (address % 4 + 2**size > 4)):
        for ack in rng.choice([[1], [0, 1]]):
            yield {"req_valid": 0, "mem_ack": ack, "mem_error": 0}


test_load_store_unit = Problem(
    spec=SPEC,
    bench=Clocked(Unit, latency=0, assume=True, stimulus=traffic, workload=typical, cycles=2000),
    topics=["riscv", "memory"],
)
