from pytest_hwgen import Clocked, Problem

SPEC = """
    A three-level page table walker in the manner of RISC-V. It is idle after reset, and `req_ready`
    is high exactly while it is idle. If `req_valid` is high in an idle cycle, it takes all the
    `req_` inputs, which may change in any cycle, and walks from the next cycle. `req_access` is 0
    for a load, 2 for a fetch, and 1 or 3 for a store.

    The walk begins at level 2 with the table `req_root`. `mem_valid` is high exactly while walking.
    At level n, `mem_address` has the table in its upper 12 bits and `req_page[4*n +: 4]` below. The
    walker waits for a cycle with `mem_ack` high; `mem_error` and `mem_entry` count only in it.
    `mem_entry[19:8]` is a frame number, and bits 7 to 0 are D, A, G, U, X, W, R and V.
    The first of these rules that applies is used:

    1. `mem_error` is high: fault 2.
    2. V is clear, or W is set without R: fault 1.
    3. R and X are both clear: fault 1 if n is 0 or any of D, A and U is set. Otherwise the walk
       goes on in the next cycle at level n - 1, with the frame number as its table.
    4. Success if all of the following hold, and otherwise fault 1:
       - A load needs R, or X and `req_mxr`. A fetch needs X. A store needs W and D.
       - With `req_user` high, U is set. With it low, U is clear, or `req_sum` is high and the
         access is not a fetch.
       - A is set, and the lowest 4 n bits of the frame number are 0.

    After a fault or a success, `done` is high for the next cycle only, and the walker is idle in
    the cycle after that. With `done`, `fault` is the fault's number or 0, and `level` is the last
    n. After a success, `frame` is the frame number with its lowest 4 n bits taken from `req_page`,
    and `is_global` says whether G was set in any entry of this walk.

    Outputs are ignored where no value is given for them here.
"""
V, R, W, X, U, G, A, D = (1 << bit for bit in range(8))


def permits(entry, req_access, req_user, req_sum, req_mxr, **_):
    needs = {0: [R, X] if req_mxr else [R], 2: [X]}.get(req_access, [W | D])
    user_page = bool(entry & U)
    if user_page != req_user and (req_user or not req_sum or req_access == 2):
        return False
    return any(entry & (need | A) == need | A for need in needs)


class Walker:
    def __init__(self):
        self.request = self.result = None

    def step(self, req_valid, mem_ack, mem_error, mem_entry, **request):
        out = dict.fromkeys(["mem_address", "fault", "frame", "level", "is_global"])
        out |= {"req_ready": 0, "mem_valid": 0, "done": 0}
        if self.result:
            out |= {"done": 1, "level": self.level} | self.result
            self.request = self.result = None
        elif self.request:
            index = self.request["req_page"] // 16**self.level % 16
            out |= {"mem_valid": 1, "mem_address": 16 * self.table + index}
            if mem_ack:
                self.result = {"fault": 2} if mem_error else self.read(mem_entry)
        else:
            out["req_ready"] = 1
            if req_valid:
                self.request, self.table, self.level, self.seen = request, request["req_root"], 2, 0
        return out

    def read(self, entry):
        number, size = entry >> 8, 16**self.level
        self.seen |= entry
        if not entry & V or entry & (R | W) == W:
            return {"fault": 1}
        if not entry & (R | X) and self.level and not entry & (D | A | U):
            self.table, self.level = number, self.level - 1
            return None
        if number % size or not permits(entry, **self.request):
            return {"fault": 1}
        frame = number + self.request["req_page"] % size
        return {"fault": 0, "frame": frame, "is_global": bool(self.seen & G)}


def drive(rng, asking, pointers, mishap):
    """Answers each read with a pointer or a leaf that would do, and then may spoil one bit."""
    walker = Walker()
    while True:
        inputs = {name: rng.getrandbits(1) for name in ("req_user", "req_sum", "req_mxr")}
        inputs |= {name: rng.getrandbits(12) for name in ("req_page", "req_root")}
        inputs |= {"req_valid": rng.random() < asking, "req_access": rng.randrange(4)}
        inputs |= {"mem_ack": rng.random() < 0.6, "mem_error": rng.random() < mishap / 8}
        entry = rng.getrandbits(20)
        if walker.request and inputs["mem_ack"]:
            level, number = walker.level, entry >> 8
            if rng.random() < (pointers if level else mishap / 4):
                entry = number << 8 | V
            else:
                flags = rng.choice([R | W | X] * 3 + [R, X, R | W, R | X, W | X] * (mishap > 0.1))
                entry = number - number % 16**level << 8 | flags | V | A | D
                entry |= U * (walker.request["req_user"] ^ (rng.random() < mishap / 2))
            entry |= G * (rng.random() < 0.2)
            entry ^= (rng.random() < mishap) << rng.randrange(16)
        inputs["mem_entry"] = entry
        walker.step(**inputs)
        yield inputs


test_page_table_walker = Problem(
    spec=SPEC,
    bench=Clocked(
        Walker,
        latency=0,
        assume=True,
        stimulus=lambda rng: drive(rng, asking=0.85, pointers=0.5, mishap=0.5),
        workload=lambda rng: drive(rng, asking=0.15, pointers=0.9, mishap=0.03),
        cycles=6000,
    ),
    topics=["riscv", "memory"],
)
