from pytest_hwgen import Clocked, Problem

SPEC = """
    Choose the command for an SDRAM with four banks in each cycle. A bank is closed or has one row
    open. After reset all banks are closed, no refresh is owed, and no earlier command counts.
    All inputs may change in any cycle, even if a request has not been served.

    | `command` | Name | Effect |
    |---|---|---|
    | 0 | NOP | none |
    | 1 | ACT | opens `req_row` in bank `req_bank` |
    | 2, 3 | RD, WR | serves the request in `req_bank`; `req_ready` is high for these two only |
    | 4 | PRE | closes bank `req_bank` |
    | 5 | PREA | closes all banks |
    | 6 | REF | pays one owed refresh |

    The number of owed refreshes for the next cycle is this cycle's number, plus 1 if `refresh` is
    high, minus 1 for a REF, and then limited to 3. The first rule that applies picks a candidate:

    1. Three refreshes are owed, or at least one is and `req_valid` is low: PREA if any bank is
       open, and otherwise REF.
    2. `req_valid` is low: NOP.
    3. The request's bank is closed: ACT.
    4. It has another row than `req_row` open: PRE.
    5. WR if `req_write` is high, and otherwise RD.

    The candidate is issued if it keeps every distance below from all commands issued earlier.
    Otherwise the command is NOP. Commands in cycles t and t + d are at distance d. PREA and REF
    count as commands to every bank.

    | Earlier | Later | Banks | Least distance |
    |---|---|---|---|
    | ACT | RD, WR | same | 3 |
    | ACT | PRE, PREA | same | 5 |
    | ACT | ACT | any | 2 |
    | PRE, PREA | ACT, REF | same | 3 |
    | WR | PRE, PREA | same | 4 |
    | WR | RD | any | 3 |
    | RD | WR | any | 2 |
    | REF | ACT, REF | any | 6 |
"""
NOP, ACT, RD, WR, PRE, PREA, REF = range(7)
# Earlier, later, whether any banks count, and the least distance.
DISTANCES = [
    ({ACT}, {RD, WR}, False, 3),
    ({ACT}, {PRE, PREA}, False, 5),
    ({ACT}, {ACT}, True, 2),
    ({PRE, PREA}, {ACT, REF}, False, 3),
    ({WR}, {PRE, PREA}, False, 4),
    ({WR}, {RD}, True, 3),
    ({RD}, {WR}, True, 2),
    ({REF}, {ACT, REF}, True, 6),
]


class Scheduler:
    def __init__(self):
        self.rows, self.owed, self.history = {}, 0, []

    def step(self, req_valid, req_write, req_bank, req_row, refresh):
        banks = {req_bank}
        if self.owed == 3 or (self.owed and not req_valid):
            command, banks = PREA if self.rows else REF, set(range(4))
        elif not req_valid:
            command = NOP
        elif req_bank not in self.rows:
            command = ACT
        else:
            command = PRE if self.rows[req_bank] != req_row else WR if req_write else RD
        if any(
            old in earlier and command in later and (anywhere or banks & where) and age < least
            for age, (old, where) in enumerate(self.history, 1)
            for earlier, later, anywhere, least in DISTANCES
        ):
            command = NOP
        if command == ACT:
            self.rows[req_bank] = req_row
        if command in (PRE, PREA):
            self.rows = {bank: row for bank, row in self.rows.items() if bank not in banks}
        self.owed = min(3, self.owed + refresh - (command == REF))
        self.history = [(command, banks), *self.history[:6]]
        return {"req_ready": command in (RD, WR), "command": command}


def traffic(rng):
    rows = [rng.getrandbits(4) for _ in range(4)]
    bank, wander = rng.randrange(4), rng.choice([0.1, 0.4, 1])
    refreshing, asking = rng.choice([(0, 0.9), (0.03, 0.9), (0.03, 0.9), (0.1, 0.6), (0.3, 0.8)])
    for _ in range(50):
        bank = rng.randrange(4) if rng.random() < wander else bank
        yield {
            "req_valid": rng.random() < asking,
            "req_bank": bank,
            "req_row": rows[bank] ^ (1 << rng.randrange(4) if rng.random() < 0.2 else 0),
            "refresh": rng.random() < refreshing,
        }


def typical(rng):
    """Bursts within a row, each request held until it is served, and a regular refresh."""
    scheduler, cycle = Scheduler(), 0
    while True:
        idle = rng.random() < 0.3
        request = {"req_write": rng.random() < 0.4, "req_bank": rng.randrange(4)}
        request |= {"req_row": rng.randrange(16), "req_valid": not idle}
        left = rng.randint(1, 48 if idle else 8)
        while left:
            cycle += 1
            if idle:
                request |= {"req_bank": rng.randrange(4), "req_row": rng.randrange(16)}
            inputs = request | {"refresh": cycle % 150 == 0}
            yield inputs
            left -= scheduler.step(**inputs)["req_ready"] or idle


test_sdram_scheduler = Problem(
    spec=SPEC,
    bench=Clocked(
        Scheduler, latency=0, assume=True, stimulus=traffic, workload=typical, cycles=4000
    ),
    topics=["memory", "fsm"],
)
