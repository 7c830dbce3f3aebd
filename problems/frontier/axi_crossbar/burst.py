"""A burst, and how far it has come on both sides of the crossbar."""

import random

READ, WRITE, ATOMIC = "read", "write", "atomic"


class Burst:
    """`latency` overrides that of the slave."""

    def __init__(self, kind, master, id, region, beats, latency=None):
        self.kind, self.master, self.id, self.region = kind, master, id, region
        self.beats, self.latency = beats, latency
        self.reads, self.writes = kind != WRITE, kind != READ
        self.offset = random.getrandbits(8)
        self.wdata = [random.getrandbits(8) for _ in range(beats)]
        self.rdata = [(random.getrandbits(8), random.randrange(3)) for _ in range(beats)]
        self.bresp = random.randrange(4)
        self.addr = self.tag = None
        """`tag` is the ID that the slave sees."""
        self.taken = self.at_slave = self.due = None
        """The edges at which the crossbar and the slave took the address, and the answer is due."""
        self.w_from_master = self.w_to_slave = self.r_from_slave = self.r_to_master = 0
        self.b_from_slave = self.b_to_master = False
        self.r_left_slave = self.b_left_slave = None
        """The edges at which the crossbar took the latest read beat, and the write response."""

    @property
    def finished(self):
        read = not self.reads or self.r_to_master == self.beats
        return read and (not self.writes or self.b_to_master)

    @property
    def answered(self):
        read = not self.reads or self.r_from_slave == self.beats
        return read and (not self.writes or self.b_from_slave)

    def __str__(self):
        return (
            f"master {self.master}'s {self.kind} of {self.beats} beats "
            f"at {self.addr:#x} with ID {self.id}"
        )
