"""Traffic and software that seek out worst cases.

A scene is a generator. What comes before its first `yield` sets it up, and each further step runs
just before a slot, and may react to the last grant and to the scoreboard.
"""

import itertools
import random
from random import choice, randint


def chance(p):
    return random.random() < p


def shortest():
    return 64


def longest():
    return 255


def any_length():
    return randint(64, 255)


def extremes():
    return choice((64, 255, 255))


def sparse(p, feed=any_length):
    return lambda: feed() if chance(p) else 0


def rivals(port):
    """The larger kind of siblings, each with a queue that carries its traffic."""
    if len(port.groups) > len(port.groups[0].queues):
        pairs = [(group, choice(group.queues)) for group in port.groups]
    else:
        pairs = [(queue, queue) for queue in choice(port.groups).queues]
    random.shuffle(pairs)
    return dict(pairs)


def mixture(port, writes=0.0, pauses=0.0, rates=0.3):
    """Everything at once."""
    software = port.software

    def field(node):
        options = {
            "weight": randint(1, 15),
            "priority": int(chance(0.25)),
            "burst": randint(0, 15),
            "cap": choice((0, 0, randint(1, 40), randint(20, 255))),
        }
        if node in port.queues:
            options["rate"] = randint(8, 40) if chance(rates) else 0
        return options

    for node in port.board.nodes:
        software.set(node, **field(node))
    for queue in port.queues:
        port.feeds[queue] = choice((any_length, extremes, sparse(0.1), sparse(0.3, longest)))
    while True:
        yield
        if chance(pauses):
            queue = choice(port.queues)
            queue.paused = not queue.paused and chance(0.6)
        if chance(writes) and not software.busy:
            node = choice(port.board.nodes)
            software.set(node, **dict([choice(list(field(node).items()))]))
            software.read(choice(port.board.nodes).address)


def caps(port):
    """Tight caps, so the link often idles. Committed packets drive some levels to the top."""
    software = port.software
    for node in port.board.nodes:
        software.set(node, cap=randint(8, 90), burst=randint(0, 15))
    pushed = random.sample(port.queues, 2)
    for queue in pushed:
        software.set(queue, rate=60, cap=5)
    port.feeds = dict.fromkeys(port.queues, any_length)
    for n in itertools.count():
        yield
        if n == 70:
            for queue in pushed:
                software.set(queue, rate=0, cap=randint(40, 90))
        elif n > 70 and chance(0.15):
            cap = choice((0, randint(1, 30), randint(1, 255)))
            software.set(choice(port.board.nodes), cap=cap, burst=randint(0, 15))


def on_the_threshold(port):
    """One queue at a time, with levels that come to rest on the threshold or just beside it."""
    port.feeds = dict.fromkeys(port.queues, lambda: choice((64, 96, 128)))
    for queue in itertools.cycle(random.sample(port.queues, len(port.queues))):
        node = choice((queue, queue.group))
        port.software.set(node, cap=choice((64, 128, 85, 51, 255)), burst=randint(0, 2))
        for other in port.queues:
            other.paused = other is not queue
        for _ in range(16):
            yield
        port.software.set(node, cap=0)


def weighing(port):
    """A cap of one byte for each idle slot shows the length that was charged, to the byte."""
    software = port.software
    yield
    for queue in port.queues:
        for length in (0b01010101, 0b10101010):
            node = choice((queue, queue.group))
            software.set(node, cap=4, burst=length // 32)
            software.launch()
            yield
            for next_length in (length, 64):
                queue.head = next_length
                while queue.head:
                    yield
            software.set(node, cap=0)
            software.launch()
            yield


def some_never_come(port, priority):
    """The class is busy from the first slot, without one of its members."""
    carriers = rivals(port)
    for node, weight in zip(carriers, (7, 1, 1, 1, 15), strict=True):
        port.software.set(node, weight=weight, priority=priority)
    victim, *light, _ = carriers.values()
    port.feeds = dict.fromkeys(light, longest) | {victim: shortest}
    while True:
        yield


def one_heavy(port, priority, feed):
    """A heavy node among light ones, which start together. Idle nodes have heavy weights."""
    carriers = rivals(port)
    for node in port.board.nodes:
        port.software.set(node, weight=15, priority=priority)
    heavy, *light = carriers
    port.feeds = dict.fromkeys(carriers.values(), longest) | {carriers[heavy]: feed}
    while True:
        present = light[: choice((2, 3, 4, 4))]
        for node in light:
            port.software.set(node, weight=choice((1, 1, 2)) if node in present else 15)
        # The class falls idle, so its load starts afresh.
        for queue in carriers.values():
            queue.paused = True
        for _ in range(5):
            yield
        carriers[heavy].paused = False
        for _ in range(randint(0, 3)):
            yield
        for node in present:
            carriers[node].paused = False
        for _ in range(randint(20, 35)):
            yield
        # All are heavy for a moment, which must not count in the next round.
        for node in light:
            port.software.set(node, weight=15)
            carriers[node].paused = False
            yield


def restless(port, low, high):
    """One node's weight changes before nearly every slot."""
    carriers = rivals(port)
    victim, *others = carriers
    port.software.set(victim, weight=low)
    for node in others:
        port.software.set(node, weight=choice((1, 2, high)))
    port.feeds = dict.fromkeys(carriers.values(), longest)
    port.feeds[carriers[victim]] = choice((shortest, longest))
    for weight in itertools.cycle((high, low)):
        yield
        while port.software.busy:
            yield
        port.software.set(victim, weight=weight)


def between_slots(port):
    """Light nodes are heavy for a moment between two slots, which must not count in the load."""
    carriers, software = rivals(port), port.software
    heavy, *light = carriers
    software.set(heavy, weight=15)
    port.feeds = dict.fromkeys(carriers.values(), longest)
    for node in itertools.cycle(light):
        yield
        software.set(node, weight=15)
        software.set(node, weight=1)


def bullies(port, trick):
    """A heavy node with short packets, whose rivals try to shed their debts or save up turns."""
    carriers, software = rivals(port), port.software
    victim, *others = carriers
    software.set(victim, weight=15)
    for node in others:
        software.set(node, weight=choice((1, 2, 3)) if trick != "class" else choice((1, 4, 15)))
    port.feeds = dict.fromkeys(carriers.values(), longest) | {carriers[victim]: shortest}
    owners = {queue: node for node, queue in carriers.items() if node is not victim}
    for node in others if trick == "length" else ():
        # Now and then a short packet takes the place of the long one that the node waited with.
        if node is carriers[node]:
            software.set(node, rate=8)
            port.feeds[node] = extremes
        else:
            spare = next(queue for queue in node.queues if queue is not carriers[node])
            software.set(spare, priority=1)
            port.feeds[spare], spare.paused = shortest, True
    spares = [queue for queue in port.feeds if queue.paused]
    while True:
        yield
        node = owners.get(port.winner)
        if trick == "length":
            if chance(0.2):
                for spare in spares:
                    spare.paused = not spare.paused
        elif node and trick == "class":
            software.set(node, priority=1 - software.wanted[node].priority)
        elif node and not software.busy:
            weight = software.wanted[node].weight
            software.set(node, weight=weight + 1)
            software.set(node, weight=weight)


def migration(port):
    """A busy class moves to the other PRIORITY, one node after another, and then back."""
    carriers, software = rivals(port), port.software
    nodes = list(carriers)
    for node in nodes:
        software.set(node, weight=15 if node is nodes[0] else randint(1, 3))
    port.feeds = dict.fromkeys(carriers.values(), longest) | {carriers[nodes[0]]: shortest}
    for priority in itertools.cycle((1, 0)):
        for _ in range(randint(6, 10)):
            yield
        for node in random.sample(nodes, len(nodes)):
            software.set(node, priority=priority)
            yield


def climbing(port):
    """Weights rise in steps and leaps from 1, so the load grows while nodes are ahead or behind."""
    carriers, software = rivals(port), port.software
    port.feeds = {queue: choice((longest, longest, shortest)) for queue in carriers.values()}
    while True:
        for node, queue in carriers.items():
            software.set(node, weight=choice((1, 1, 2, 15)))
            queue.paused = True
        for _ in range(5):
            yield
        for queue in carriers.values():
            queue.paused = False
        for _ in range(randint(3, 12)):
            yield
        for _ in range(20):
            served = [node for node, queue in carriers.items() if queue is port.winner]
            node = choice([*served, max(carriers, key=lambda node: node.shortfall)])
            if chance(0.4):
                weight = software.wanted[node].weight + choice((1, 3, 14))
                software.set(node, weight=min(15, weight))
            yield


def hit_and_run(port, weights, priority=0):
    """Nodes leave as soon as they are served, and come back alone or together."""
    carriers = rivals(port)
    for node, weight in zip(carriers, weights, strict=True):
        port.software.set(node, weight=weight, priority=priority)
    victim, *others = carriers.values()
    port.feeds = {queue: choice((longest, extremes)) for queue in others}
    port.feeds[victim] = shortest if weights[0] > 1 else longest
    while True:
        together, away = chance(0.5), choice((0.1, 0.3, 0.9))
        stays = [victim, *random.sample(others, randint(0, 2))]
        for _ in range(40):
            yield
            returns = chance(away)
            for queue in others:
                if queue is port.winner and queue not in stays:
                    queue.paused = True
                elif returns if together else chance(away):
                    queue.paused = False


def reweighting(port, classes=False):
    """Software changes a node just after it is served, or when it is furthest behind."""
    carriers, software = rivals(port), port.software
    nodes = list(carriers)
    for node, weight in zip(nodes, (15, 1, 1, 2, 15), strict=True):
        software.set(node, weight=weight)
    port.feeds = dict.fromkeys(carriers.values(), longest)
    while True:
        targets, eager = random.sample(nodes, randint(1, 3)), choice((0.3, 1))
        for _ in range(45):
            yield
            if software.busy:
                continue
            served = [node for node in targets if carriers[node] is port.winner]
            node = served[0] if served else max(targets, key=lambda node: node.shortfall)
            weight, priority = software.wanted[node][:2]
            if priority:
                software.set(node, priority=0)
            elif not chance(eager if served else 0.08):
                # This write changes neither WEIGHT nor PRIORITY.
                software.set(choice(nodes), burst=choice((0, 0, randint(0, 15))))
            elif classes and chance(0.5):
                software.set(node, priority=1)
            else:
                software.set(node, weight=1 if weight > 7 else randint(12, 15))


def two_classes(port):
    """The high class comes and goes above a low class that is always ready."""
    carriers = rivals(port)
    high = list(carriers)[: randint(2, 3)]
    for node in carriers:
        port.software.set(node, weight=choice((1, 2, 9, 15)), priority=int(node in high))
    port.feeds = {queue: choice((shortest, extremes)) for queue in carriers.values()}
    for paused in itertools.cycle((True, False)):
        for node in high:
            carriers[node].paused = paused
        for _ in range(choice((1, 2, 5, 25))):
            yield


def saturated(port, weights):
    """Long intervals at both levels, in which errors of rounding add up."""
    for node in port.board.nodes:
        port.software.set(node, weight=choice(weights))
    port.feeds = {queue: choice((longest, any_length, extremes)) for queue in port.queues}
    while True:
        yield


def odd_bytes(port):
    """Two light nodes, under the load of heavy ones that have left. Every byte must be charged."""
    carriers = rivals(port)
    for node in list(carriers)[2:]:
        port.software.set(node, weight=15)
    odd, even, *heavy = carriers.values()
    port.feeds = dict.fromkeys(heavy, shortest) | {odd: lambda: 71, even: lambda: 248}
    yield
    yield
    for queue in heavy:
        queue.paused = True
    while True:
        yield


def full_booking(port, rates, flicker=0.0):
    """Guarantees fill the link. The fastest have short packets, and the slow ones come together."""
    queues = random.sample(port.queues, len(port.queues))
    for queue, rate in zip(queues, itertools.chain(rates, itertools.repeat(0)), strict=False):
        port.software.set(queue, rate=rate, cap=choice((0, 0, 16)))
        short = rate == max(rates) or chance(0.25)
        port.feeds[queue] = (lambda: randint(64, 70)) if short else choice((longest, extremes))
    while True:
        for _ in range(randint(50, 110)):
            yield
            if chance(flicker):
                queue = choice(queues[1:])
                queue.paused = not queue.paused
            elif port.winner in queues[1:] and chance(flicker):
                port.winner.paused = True
            if chance(0.2) and not port.software.busy:
                port.software.set(choice(queues), weight=randint(1, 15))
        for queue in queues[1:]:
            queue.paused = True
        for _ in range(randint(5, 40)):
            yield
        for queue in queues:
            queue.paused = False


def rebooking(port):
    """Rates swing widely, on queues that are ahead of them or behind."""
    software, queues = port.software, random.sample(port.queues, len(port.queues))
    peaks = dict(zip(queues, (110, 60, 30, 8, 8, 8, 8, 8, 8, 8), strict=True))
    for queue, rate in peaks.items():
        software.set(queue, rate=rate)
        port.feeds[queue] = choice((longest, extremes, shortest))
    while True:
        yield
        queue = port.winner if port.winner and chance(0.5) else choice(queues[:3])
        if chance(0.2) and not software.busy:
            at_peak = software.wanted[queue].rate == peaks[queue]
            software.set(queue, rate=choice((0, 8, 9)) if at_peak else peaks[queue])
