"""Ways to disturb a network, which follow the state of the golden model."""

import random
from collections import Counter

BETWEEN_FRAMES = ("flag", "wait", "delimiter ", "intermission", "suspension", "idle")


def _situation(node):
    place = node.place
    if any(word in place for word in BETWEEN_FRAMES):
        return place, node.transmitter, node.fault_state
    if "ACK" in place:
        return place, node.transmitter, node.seen.fdf, node.timer.sent, node.fault_state
    if "EOF" in place:
        return place, node.transmitter
    return place, node.transmitter, node.seen.fdf, node.timer.sent


class Explorer:
    """Inverts bits, and prefers the situations in which it has done that least."""

    def __init__(self):
        self.hits = Counter()

    def run(self, network, bits):
        node = network.node
        network.reach("idle", 11)
        for _ in range(bits):
            network.bit()
            if node.fault_state == 2:
                network.bit(20)
                return
            situation = _situation(node)
            if random.random() < (0.7, 0.01, 0.002)[min(self.hits[situation], 2)]:
                self.hits[situation] += 1
                after = network.loop if node.sending else 0
                network.disturb(after=after, everywhere=random.random() < 0.6)


def glitches(network, bits, rate):
    """Short pulses at any phase, most of them where the node may synchronise."""
    node, settings = network.node, network.settings
    for _ in range(bits):
        network.bit()
        special = node.place in ("FDF", "res", "BRS", "CRC delimiter", "SOF", "suspension")
        if random.random() < rate * (3 if special or node.fast else 1):
            after = random.randrange(settings.bit_cycles(node.fast))
            network.disturb(settings.prescale(node.fast) * random.choice((1, 1, 2)), after)


def misplace_fall(network):
    """Replaces the next bits with a fall at a random phase, and then a steady level.

    No later fall corrects the node's timing before its error flag shows it.
    """
    settings, fast = network.settings, network.node.fast
    bit, quantum = settings.bit_cycles(fast), settings.prescale(fast)
    network.disturb(9 * bit, level=1, everywhere=True)
    after = random.randrange(settings.timing(fast)[0] * quantum, 2 * bit)
    if random.random() < 0.4:
        network.disturb(8 * bit, after, 0, True)
        return
    for _ in range(random.randint(1, 2)):
        network.disturb(quantum, after, 0, True)
        after += quantum + random.randint(quantum, bit)


def raise_counter(network, name, target):
    """Causes an error, and holds the bus dominant after the flag. `rec` gets there exactly."""
    node = network.node
    for _ in range(1500):
        missing = target - getattr(node, name)
        if missing <= 0:
            return
        if node.transmitter == (name == "tec"):
            if node.place.startswith("wait") and missing >= 8:
                network.disturb(level=0, everywhere=True)
            elif node.place in ("delimiter 2", "SOF") or (node.place, name) == ("idle", "rec"):
                network.disturb(everywhere=True)
        network.bit()
