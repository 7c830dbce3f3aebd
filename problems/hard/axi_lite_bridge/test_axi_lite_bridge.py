from pytest_hwgen import Clocked, Problem

SPEC = """
    A bridge from a narrow AXI4-Lite port to three APB peripherals. Any input may change in any
    cycle. Outputs depend only on the state at the start of the cycle, and are ignored where no
    value is given for them. After reset all five slots below are empty and the bridge is idle.

    The channels AW (`awaddr`), W (`wdata`, `wstrb`) and AR (`araddr`) each have a slot for one
    transfer. A channel's ready is high exactly while its slot is empty, and the slot is filled by a
    cycle with valid and ready high. The channels B (`bresp`) and R (`rresp`, `rdata`) each have a
    slot too. Their valid is high exactly while it is full, and a cycle with ready high empties it.

    A write can start if AW and W are full and B is empty; a read can if AR is full and R is empty.
    In an idle cycle the bridge starts one that can. If both can, it starts the other kind than it
    started last, or the write if it has started none since reset. Let n be bits 5:4 of the address.

    - If n is 3, the transaction ends in that same cycle with response 3.
    - Otherwise the next cycle is a setup cycle, and access cycles follow. The transaction ends in
      the first access cycle with `pready` high, with response 2 if `pslverr` is high in it and 0 if
      not. If `pready` is still low in the eighth access cycle, it ends there with response 2.

    In setup and access cycles `psel` has just bit n set, `paddr` is bits 3:0 of the address, and
    `pwrite` is high for a write. For a write, `pwdata` and `pstrb` are those of the W slot; for a
    read, `pstrb` is 0. `psel` is 0 in idle cycles, and `penable` is high exactly in access cycles.

    In the cycle after a transaction ends the bridge is idle, the slots that it came from are empty,
    and B or R is full with its response. `rdata` is the `prdata` of the last access cycle if the
    response is 0, and otherwise 0.
"""
NEEDS = {"b": ("aw", "w"), "r": ("ar",)}


class Bridge:
    def __init__(self):
        self.slots, self.kind = {}, "r"
        self.accesses = None  # how many access cycles, this one included; 0 in setup

    def step(self, pready, prdata, pslverr, **axi):
        out, slots = self.outputs(), dict(self.slots)
        offers = {"aw": axi["awaddr"], "w": (axi["wdata"], axi["wstrb"]), "ar": axi["araddr"]}
        for name, payload in offers.items():
            if axi[f"{name}valid"]:
                self.slots.setdefault(name, payload)
        for name in "br":
            if axi[f"{name}ready"]:
                self.slots.pop(name, None)

        if self.accesses is None:
            able = [k for k in "br" if k not in slots and all(n in slots for n in NEEDS[k])]
            if able:
                self.kind, self.accesses = min(able, key=lambda kind: kind == self.kind), 0
                if slots[NEEDS[self.kind][0]] // 16 == 3:
                    self.end(3, 0)
        elif self.accesses and pready and not pslverr:
            self.end(0, prdata)
        elif (self.accesses and pready) or self.accesses == 8:
            self.end(2, 0)
        else:
            self.accesses += 1
        return out

    def end(self, response, data):
        for name in NEEDS[self.kind]:
            del self.slots[name]
        self.slots[self.kind], self.accesses = (response, data), None

    def outputs(self):
        out = {f"{name}ready": name not in self.slots for name in ("aw", "w", "ar")}
        out |= {f"{name}valid": name in self.slots for name in "br"}
        out["bresp"], _ = self.slots.get("b", (None, None))
        out["rresp"], out["rdata"] = self.slots.get("r", (None, None))
        out |= dict.fromkeys(["pwrite", "paddr", "pwdata", "pstrb"])
        out |= {"psel": 0, "penable": bool(self.accesses)}
        if self.accesses is not None:
            peripheral, out["paddr"] = divmod(self.slots[NEEDS[self.kind][0]], 16)
            out |= {"psel": 1 << peripheral, "pwrite": self.kind == "b"}
            out["pwdata"], out["pstrb"] = self.slots["w"] if self.kind == "b" else (None, 0)
        return out


def traffic(rng):
    chances = {name: rng.choice([0.15, 0.6, 0.95]) for name in ("awvalid", "wvalid", "arvalid")}
    chances |= {name: rng.choice([0.15, 0.7, 1]) for name in ("bready", "rready", "pready")}
    for _ in range(40):
        addresses = {"awaddr": rng.getrandbits(6), "araddr": rng.getrandbits(6)}
        flags = {name: rng.random() < chance for name, chance in chances.items()}
        yield flags | addresses | {"pslverr": rng.random() < 0.25}


def typical(rng):
    """Spells of reads and writes to working peripherals, and pauses."""
    for busy in (0.15, 0):
        for _ in range(rng.randint(8, 48)):
            writing = rng.random() < busy
            yield {
                "awvalid": writing,
                "wvalid": writing,
                "arvalid": rng.random() < busy,
                "awaddr": rng.randrange(48),
                "araddr": rng.randrange(48),
                "bready": 1,
                "rready": 1,
                "pready": rng.random() < 0.7,
                "pslverr": 0,
            }


test_axi_lite_bridge = Problem(
    spec=SPEC,
    bench=Clocked(Bridge, latency=0, assume=True, stimulus=traffic, workload=typical, cycles=3000),
    topics=["bus"],
)
