from pytest_hwgen import Clocked, Problem

SPEC = """
    A two-way set-associative write-back cache with four sets and lines of one byte. The set is
    `address[1:0]` and the tag is `address[4:2]`. After reset no line is valid or dirty, and the
    cache is in its lookup state.

    Once `request` is high, it, `op`, `address` and `wdata` stay steady up to and including the
    cycle in which `done` is high. The request's line is the valid line of its set with its tag,
    which is a hit. On a miss it is the victim: an invalid line of the set if there is one, and
    otherwise the one that was less recently used. Only finishing a read or a write uses a line.

    In each lookup cycle with `request` high, the cache does one of the following.

    | `op` | Hit, clean | Hit, dirty | Miss, victim not dirty | Miss, victim dirty |
    |---|---|---|---|---|
    | 0, read | finish | finish | start a fill | start a write-back |
    | 1, write | finish | finish | finish | start a write-back |
    | 2, clean | finish | start a write-back | finish | finish |
    | 3, evict | finish | start a write-back | finish | finish |

    `done` is high exactly in the cycles that finish. A read then gives the line's byte on `rdata`.
    A write makes the line valid and dirty, with the request's tag and `wdata`. An evict that hits
    makes the line invalid. Nothing else changes.

    A fill or write-back lasts from the cycle after its start to the first cycle in which `mem_ack`
    is high. Then the cache returns to lookup, and looks at the same request again. `mem_valid` is
    high exactly during fills and write-backs, and `mem_ack` has no effect at other times.

    - Write-back: `mem_write` is 1, and `mem_address` and `mem_wdata` are the line's own address and
      byte. The line stays valid and becomes clean.
    - Fill: `mem_write` is 0 and `mem_address` is `address`. The line becomes valid and clean, with
      the request's tag and the `mem_rdata` of the last cycle.

    Outputs are ignored where no value is given for them here.
"""
READ, WRITE, CLEAN, EVICT = range(4)


class Cache:
    def __init__(self):
        self.sets = [{} for _ in range(4)]  # bytes by address, least recently used first
        self.dirty = set()
        self.transfer = None
        self.waiting = None  # the inputs of a request that is not done yet

    def allows(self, request, op, address, wdata, mem_ack, mem_rdata):
        return self.waiting in (None, (request, op, address, wdata))

    def step(self, request, op, address, wdata, mem_ack, mem_rdata):
        out = dict.fromkeys(["rdata", "mem_write", "mem_address", "mem_wdata"])
        out |= {"done": 0, "mem_valid": bool(self.transfer)}
        lines = self.sets[address % 4]
        hit = address in lines
        line = address if hit or len(lines) < 2 else next(iter(lines))
        if self.transfer == "write-back":
            out |= {"mem_write": 1, "mem_address": line, "mem_wdata": lines[line]}
            if mem_ack:
                self.dirty.remove(line)
                self.transfer = None
        elif self.transfer == "fill":
            out |= {"mem_write": 0, "mem_address": address}
            if mem_ack:
                lines.pop(line, None)
                lines[address], self.transfer = mem_rdata, None
        elif request and line in self.dirty and hit == (op in (CLEAN, EVICT)):
            self.transfer = "write-back"
        elif request and op == READ and not hit:
            self.transfer = "fill"
        elif request:
            out["done"] = 1
            if op == READ:
                out["rdata"] = lines[address] = lines.pop(address)
            elif op == WRITE:
                lines.pop(line, None)
                lines[address] = wdata
                self.dirty.add(address)
            elif op == EVICT:
                lines.pop(address, None)
        self.waiting = (request, op, address, wdata) if request and not out["done"] else None
        return out


def drive(rng, requests, ack_chance):
    """Holds each request until it is done. None is an idle cycle."""
    cache = Cache()
    for request in requests:
        op, address = request or (rng.randrange(4), rng.randrange(32))
        held = {"request": bool(request), "op": op, "address": address, "wdata": rng.getrandbits(8)}
        while True:
            inputs = held | {"mem_ack": rng.random() < ack_chance, "mem_rdata": rng.getrandbits(8)}
            yield inputs
            if cache.step(**inputs)["done"] or not request:
                break


def traffic(rng):
    def requests():
        while True:
            home = rng.randrange(32)
            rivals = [home, *(home ^ flip for flip in rng.sample([4, 8, 16, 28, 1, 2], 3))]
            for _ in range(16):
                op = rng.choices(range(4), [5, 3, 1, 1])[0]
                yield None if rng.random() < 0.1 else (op, rng.choice(rivals))

    return drive(rng, requests(), 0.6)


def typical(rng):
    def requests():
        while True:
            home = rng.randrange(32)
            for _ in range(rng.randint(16, 48)):
                yield rng.choices(range(4), [26, 12, 1, 1])[0], (home + rng.randrange(6)) % 32
            yield from [None] * rng.randint(1, 48)

    return drive(rng, requests(), 0.4)


test_cache_controller = Problem(
    spec=SPEC,
    bench=Clocked(Cache, latency=0, stimulus=traffic, workload=typical, cycles=2500),
    topics=["cache"],
)
