"""The stimulus. Each public function yields networks that have run from one reset to the next."""

import itertools
import random
from dataclasses import replace

from disturbances import Explorer, glitches, misplace_fall, raise_counter
from frames import random_frame, rival
from host import Host
from network import Network
from timing import Settings

QUICK = Settings()
TOLERANT = Settings(nom_seg1=4, nom_seg2=3, nom_sjw=2, data_seg1=2, data_seg2=2, data_sjw=2)


def _frames(**fixed):
    while True:
        yield random_frame(**fixed)


def _limited(**fixed):
    return (replace(f, limit=random.choice((0, 1, 2, 3))) for f in _frames(**fixed))


def _network(settings, own=(), other=(), gap=0, drift=0.0, **bus):
    network = Network(settings, **bus)
    network.host = Host(network.node, own, gap)
    network.add_peer(other, gap, drift)
    return network


def _exchange(settings, frames, **bus):
    """Each frame is sent by the node if its flag is set, and otherwise by another."""
    network = _network(settings, **bus)
    for own, frame in frames:
        (network.host if own else network.peers[0]).frames = iter([frame])
        network.reach("intermission 1", 900)
    network.bit(5)
    return network


def plain():
    # Whether the node sends it, IDE, and FDF.
    kinds = (1, 0, 0), (0, 0, 1), (0, 1, 0), (1, 1, 1), (0, 0, 0)
    frames = [(own, random_frame(ide=ide, fdf=fdf, brs=1)) for own, ide, fdf in kinds]
    yield _exchange(Settings(1, 5, 2, 2, 1, 2, 1, 1, 1, 2), frames, loop=1)


def lengths():
    pairs = [(own, random_frame(fdf=1, ide=0, dlc=n)) for n in range(8, 16) for own in (0, 1)]
    for own in (0, 1):
        pairs.append((own, random_frame(fdf=0, rtr=0, dlc=random.randint(9, 15))))
        pairs.append((own, random_frame(fdf=0, rtr=1, dlc=random.randint(8, 15))))
        pairs.append((own, random_frame(rtr=0, dlc=random.randint(4, 7))))
    yield _exchange(QUICK, random.sample(pairs, len(pairs)))


def _stuffed_at(place, **fixed):
    """A frame with a dynamic stuff bit at `place`."""
    while True:
        frame = random_frame(**fixed)
        if any(place in name for _, name in _exchange(QUICK, [(1, frame)]).places):
            return frame


def odd_frames():
    odd = [
        random_frame(ide=1, inverted=("RTR, RRS or SRR",)),
        random_frame(ide=1, fdf=0, inverted=("r0",)),
        random_frame(ide=0, fdf=1, inverted=("RTR, RRS or SRR",)),
        random_frame(ide=1, fdf=1, id=random.getrandbits(25) << 4 | 7, inverted=("RTR or RRS",)),
        random_frame(fdf=1, inverted=("stuff count",)),
        random_frame(fdf=1, inverted=("CRC",)),
        random_frame(fdf=0, inverted=("CRC",)),
        random_frame(fdf=1, inverted=("res",)),
    ]
    frames = [(0, frame) for frame in odd]
    for own in (0, 1):
        for last in (0x20, 0x1F):  # five equal bits before the stuff count
            frames.append((own, replace(random_frame(fdf=1, dlc=1), data=bytes([0x80 | last]))))
    yield _exchange(QUICK, frames)

    network = _network(replace(QUICK, exception_enable=1), _frames(id=0x7AA << 18), gap=60)
    network.peers[0].frames = iter([odd[3], odd[7], odd[7], odd[7]])
    network.peers[0].gap = 0
    network.bit(450)
    yield network

    frame = _stuffed_at("stuff bit before CRC delimiter", fdf=0, ide=0, dlc=0)
    network = _exchange(QUICK, [(0, frame), (1, frame)])
    for sender in (network.host, network.peers[0]):
        sender.frames = iter([replace(frame, limit=1)])
        network.reach("stuff bit before CRC delimiter", 90)
        network.disturb()
        network.reach("intermission 1")
    yield network


def arbitration():
    network = _network(QUICK)
    network.add_peer()
    for _ in range(16):
        frame = random_frame(limit=random.choice((1, 1, 1, 2)), dlc=0)
        network.host.frames = iter([frame])
        network.until(lambda: network.node.sending)
        for peer in network.peers[: random.choice((1, 1, 2))]:
            peer.node.load(replace(rival(frame), limit=1))
        network.until(lambda: not network.node.pending)
        network.reach("idle", 120)
    yield network

    # Recessive stuff bits on either side of the arbitration field's end are overwritten.
    ends = [(0, 0x520 << 18, "RTR, RRS or SRR"), (0, 0x550 << 18, "IDE"), (0, 0x558 << 18, "FDF")]
    ends += [(1, 0x15555520, "RTR or RRS"), (1, 0x15555550, "FDF"), (1, 0, "base identifier")]
    network = _network(QUICK)
    for ide, id, before in ends:
        network.host.frames = iter([random_frame(ide=ide, id=id, rtr=0, limit=1)])
        network.reach(f"stuff bit before {before}", 80)
        network.disturb(everywhere=True)
        network.reach("intermission 1")
    # Then single recessive bits are, which are lost arbitration only up to RTR.
    for ide, place in (
        (1, "RTR, RRS or SRR"),
        (0, "RTR, RRS or SRR"),
        (1, "IDE"),
        (1, "RTR or RRS"),
    ):
        network.host.frames = iter([random_frame(ide=ide, fdf=0, rtr=1, limit=1)])
        network.reach(place, 80)
        network.disturb(everywhere=True)
        network.reach("intermission 1")
    yield network


def every_field():
    for n in range(24):
        if n % 12 == 0:
            explorer = Explorer()
        sends, passive = n % 2, n % 6 > 3
        settings = replace(QUICK, exception_enable=n // 2 % 2, tdc_enable=n // 4 % 2, tdc_offset=1)
        network = _network(settings, _limited() if sends else ())
        if passive:
            raise_counter(network, "tec" if sends else "rec", 140 if sends else 200)
        network.peers[0].frames, network.peers[0].gap = _frames(), 900 if sends else 0
        if n % 12 > 7:
            network.host.frames, network.host.gap, network.host.busy = _limited(), 150, 0.3
        explorer.run(network, 800)
        yield network


def acknowledgement():
    """Every pattern on the bits that follow the CRC delimiter, in each role and format."""
    for role in ("transmitter", "receiver", "receiver of a bad CRC"):
        network = _network(QUICK)
        patterns = [(1, bits) for bits in itertools.product((0, 1), repeat=3)]
        patterns += [(0, (*bits, 1)) for bits in itertools.product((0, 1), repeat=2)]
        if role == "transmitter":
            patterns.append((1, (1, 0, 0, 0)))
        for fdf, bits in patterns:
            bad = ("CRC",) if "bad" in role else ()
            frame = random_frame(ide=0, fdf=fdf, brs=1, dlc=0, limit=1, inverted=bad)
            sender = network.host if role == "transmitter" else network.peers[0]
            sender.frames = iter([frame])
            network.reach("ACK slot")
            for level in bits:
                network.disturb(level=level, everywhere=True)
                network.bit()
            network.reach("intermission 1")
        yield network


def _random_timing(**fixed):
    nom_seg2, data_seg2 = random.randint(2, 4), random.randint(1, 3)
    nominal = 1, random.randint(3, 6), nom_seg2, random.randint(1, nom_seg2)
    data = 1, random.randint(1, 4), data_seg2, random.randint(1, data_seg2)
    return replace(Settings(*nominal, *data), **fixed)


def synchronisation():
    for n in range(6):
        settings = TOLERANT if n < 2 else _random_timing(data_prescale=1 + n // 5)
        own, other = _limited(fdf=1, ide=0), _frames(fdf=1, ide=0)
        drift, distance = random.uniform(0.005, 0.015) * (-1) ** n, n % 2
        network = _network(settings, own, other, 90, drift, loop=distance, distance=distance)
        if n == 3:
            raise_counter(network, "tec", 136)
        glitches(network, 300, 0.03 * (n // 2))
        yield network


def phase_errors():
    places = ["base identifier", "FDF", "FDF", "FDF", "BRS", "ESI", "DLC", "DLC", "CRC delimiter"]
    places += ["intermission 1", "intermission 2", "intermission 3", "delimiter 8", "idle"]
    for n in range(6):
        own, settings = n % 3 == 2, _random_timing(exception_enable=n % 2, tdc_enable=n // 3)
        network = _network(settings)
        for place in random.sample(places, len(places)):
            frame = random_frame(fdf=1, brs=1, ide=0, dlc=0, limit=1)
            (network.host if own else network.peers[0]).frames = iter([frame])
            if place.startswith(("intermission", "delimiter", "idle")):
                network.reach("base identifier", 30)
                network.disturb(7 * settings.bit_cycles(), level=0, everywhere=True)
            network.reach(place, 90)
            if network.node.place.startswith(("intermission", "idle")) and random.random() < 0.7:
                network.host.frames = iter([random_frame(limit=1)])
            misplace_fall(network)
            network.bit(9)
            network.reach("idle", 60)
        yield network

    # Between frames, only the node's next SOF shows where it has put its bits.
    network = _network(replace(TOLERANT, nom_sjw=1), _frames())
    network.disturb(1, random.randint(1, 4))
    raise_counter(network, "tec", 128)
    for place in ("intermission 2", "intermission 3", "suspension") * 4:
        network.reach(place, 60)
        network.disturb(1, random.choice((2, 3, 5, 6)))
        network.reach("SOF", 40)
        network.disturb(everywhere=True)
    yield network


def resets():
    """Each is cut short in another state. What the next one does first depends on none of it."""
    for place in ("res", "DLC", "data", "CRC", "ACK slot", "EOF 7", "active error flag 1", "idle"):
        for own in (0, 1):
            frames = _frames(fdf=1, brs=1, ide=0, dlc=1)
            settings = replace(QUICK, nom_seg1=3, nom_seg2=2, tdc_enable=1)
            network = _network(settings, frames if own else (), () if own else frames)
            network.disturb(1, random.randrange(8))
            if "flag" in place:
                network.reach("data", 60)
                network.disturb(30, level=0)
            network.reach(place, 90)
            yield network


def anything():
    for _ in range(8):
        settings = _random_timing(
            nom_prescale=random.choice((1, 1, 2)),
            data_prescale=random.choice((1, 1, 2)),
            tdc_enable=random.getrandbits(1),
            tdc_offset=random.randint(0, 2),
            exception_enable=random.getrandbits(1),
        )
        delays = {"loop": random.randint(0, 2), "distance": random.randint(0, 1)}
        network = _network(settings, _limited(), _frames(), 100, noise=0.02, **delays)
        network.add_peer(_frames(), 200, random.uniform(-0.005, 0.005))
        network.host.aborts, network.host.busy = 0.0003, 0.2
        for _ in range(6):
            glitches(network, random.randint(20, 90), 0.01)
            network.disturb(random.randint(1, 120), level=random.choice((0, 1)))
        yield network


def wide_settings():
    """Between them, these use every bit of the timing settings."""
    pick = random.randint
    for settings, bits in (
        (Settings(1, pick(24, 31), pick(12, 15), pick(8, 11), 1, pick(12, 15), 7, pick(4, 6)), 70),
        (Settings(1, pick(16, 19), pick(8, 11), pick(4, 7), 1, pick(8, 11), pick(4, 6), 3), 70),
        (Settings(pick(8, 15), 2, 1, 1, pick(4, 7)), 55),
        (Settings(pick(4, 7), 2, 2, 1, pick(8, 15)), 55),
        (Settings(3, 3, 2, 1, 2, 2, 2, 1), 90),
    ):
        frames = _frames(fdf=1, brs=1, ide=0, dlc=0)
        network = _network(settings, (), frames, noise=0.03)
        network.reach("ESI", 40)
        glitches(network, bits - 28, 0.02)
        for _ in range(2):
            misplace_fall(network)
            network.bit(12)
        yield network

    # A transmitter shows each jump at once, and a receiver in the data phase by its flag.
    for sjw in (pick(8, 12), pick(4, 7)):
        settings = Settings(1, pick(20, 31), 15, sjw, 1, pick(10, 15), 7, sjw // 2)
        network = _network(settings, [random_frame(id=0x7BD << 18, limit=1)])
        network.reach("base identifier", 20)
        for after in (pick(16, 19), settings.nom_seg1 + 1, pick(1, 7), settings.nom_seg1 + 9):
            network.bit()
            network.disturb(1, after)
        network.bit(3)
        yield network
        network = _network(settings, (), [random_frame(fdf=1, brs=1, ide=0, dlc=1)])
        network.reach("ESI", 40)
        network.disturb(200, level=1)
        network.disturb(1, settings.bit_cycles(True) + pick(8, 9), 0)
        network.bit(9)
        yield network


def delay_compensation():
    pick = random.randint
    # Settings, the loop delay, and the number of frames.
    for settings, loop, count in (
        (Settings(1, 2, 1, 1, 1, 1, 1, 1, 1, 0), 0, 4),
        (Settings(1, 3, 1, 1, 1, 2, 1, 1, 1, 2), pick(0, 2), 5),
        (Settings(1, 9, 2, 1, 1, 1, 1, 1, 1, pick(0, 2)), pick(5, 9), 4),
        (Settings(3, 3, 1, 1, 2, 2, 1, 1, 1, pick(4, 7)), pick(4, 10), 3),
        (Settings(2, 2, 1, 1, pick(8, 9), 1, 1, 1, 1, pick(16, 23)), pick(0, 5), 1),
        (Settings(1, 3, 1, 1, 1, pick(12, 15), pick(4, 7), 1, 1, pick(8, 15)), pick(0, 3), 1),
        (Settings(1, 5, 2, 1, 1, 2, 2, 1, 0, pick(0, 31)), pick(2, 3), 1),
    ):
        network = _network(settings, loop=loop, distance=loop // 2)
        for n in range(count):
            network.host.frames = iter([random_frame(fdf=1, brs=1, ide=0, limit=1)])
            network.reach("res")
            if n == 1:  # the measurement follows the loop from frame to frame
                network.loop = max(loop - 2, 0)
            network.reach("ESI", 3)
            _probe_echo(network, hit=n > 0 or count == 1, late=n % 2 == 0)
            network.reach("intermission 1")
        yield network

    # At the longest delays, the whole echo is moved so that it is right only where it is compared.
    for loop, offset in ((pick(63, 65), 31), (pick(33, 60), pick(3, 30))):
        settings = Settings(6, 10, 1, 1, 1, 1, 1, 1, 1, offset)
        network = _network(settings, [random_frame(fdf=1, brs=1, ide=0, dlc=4)])
        network.reach("FDF")
        network.loop = loop
        network.reach("ESI", 4)
        network.loop = min(loop, 62) + offset - pick(0, 2)
        network.reach("stuff count", 70)
        network.disturb(3)
        network.bit(6)
        yield network


def _probe_echo(network, hit, late):
    """Inverts single cycles beside those that are compared, and at last perhaps one of those."""
    node, settings = network.node, network.settings
    compared = network.loop + settings.tdc_offset
    place = random.choice(("last bit of CRC", "CRC delimiter", "CRC") if late else ("ESI", "DLC"))
    while node.fast:
        if hit and node.place == place:
            network.disturb(1, compared)
        elif random.random() < 0.3 and node.place != "CRC delimiter":
            network.disturb(1, max(compared + random.choice((-1, 1)), 1))
        network.bit()


def receive_counter():
    for target in (127, 128, 250):
        network = _network(QUICK)
        raise_counter(network, "rec", target)
        if target == 250:
            for _ in range(40):
                network.disturb(level=0)
                network.bit()
        # The node sends in that state, receives, and sends again.
        for sender in (network.host, network.peers[0], network.host):
            sender.frames = iter([random_frame(fdf=1, ide=0, dlc=0)])
            network.reach("EOF 7")
        raise_counter(network, "rec", 128)
        network.bit(random.randint(3, 20))
        yield network


def transmit_counter():
    network = _network(QUICK, _frames(ide=0, dlc=0))
    node = network.node
    for target in (8, 127, 135, 255):
        raise_counter(network, "tec", target)
        if target == 135:  # other nodes start in and around the suspension
            for bits in (0, 1, 8, random.randint(2, 7)):
                network.reach("intermission 3")
                network.bit(bits)
                network.disturb(everywhere=True)
        if target < 255:
            network.reach("EOF 7")
            network.bit()
    raise_counter(network, "tec", 256)
    network.bit(20)
    yield network

    network = _network(QUICK, _frames(ide=0, dlc=0))
    raise_counter(network, "tec", 128)
    network.bit(220)
    yield network

    # Alone on the bus, the node becomes passive and no worse, until its flag is overwritten.
    network = _network(QUICK, _frames(ide=0, dlc=0))
    node = network.node
    network.peers.clear()
    raise_counter(network, "tec", 120)
    for n, bits in enumerate((None, None, 0, 5, random.randint(1, 4))):
        if n == 4:
            raise_counter(network, "tec", 248)
        network.until(lambda: node.place == "ACK slot")
        network.until(lambda: "flag" in node.place)
        if bits is not None:
            network.bit(bits)
            network.disturb(cycles=8, level=0)
        network.bit(8)
    yield network


def bus_off():
    network = _network(QUICK, _frames())
    raise_counter(network, "tec", 256)
    network.bit(random.randint(30, 200))
    yield network

    network = _network(QUICK, _limited(ide=0))
    node = network.node
    for again in (0, 1):
        raise_counter(network, "tec", 248)
        network.until(lambda: node.place == "SOF")
        if again:
            network.host.aborts = 1
        network.disturb()
        network.bit(2)
        network.host.aborts = 0.01 * again
        network.peers[0].frames = iter([random_frame()])
        glitches(network, 100, 0.03)
        network.until(lambda: node.fault_state < 2, 1600)
        network.host.aborts = 0
        network.reach("intermission 1")
        raise_counter(network, "tec", 8)
        if not again:
            network.host.frames = iter(())
            network.until(lambda: not node.pending and node.place == "idle")
            raise_counter(network, "rec", 20)
            network.host.frames = _frames(ide=0, limit=1)
    yield network


def attempts():
    network = _network(QUICK, [random_frame(limit=limit) for limit in (7, 4, 0, 1)])
    for _ in range(23):
        network.reach("SOF", 100)
        network.disturb(everywhere=True)
    yield network

    for aborts, errors in ((0.002, 0.01), (0.02, 0.02)):
        network = _network(QUICK, _limited(ide=0, dlc=0), _frames(ide=0, dlc=0), gap=40)
        network.host.aborts = aborts
        for _ in range(600):
            network.bit()
            if random.random() < (0.4 if network.node.place == "intermission 3" else errors):
                network.disturb(everywhere=True)
        yield network


def pauses_and_modes():
    for monitor, restricted in ((0, 0), (1, 0), (0, 1), (1, 1)):
        settings = replace(QUICK, monitor=monitor, restricted=restricted)
        network = _network(settings, _limited(ide=0), _frames(ide=0, dlc=0), gap=30)
        network.host.aborts, network.host.busy = 0.001, 0.3 if monitor or restricted else 0.85
        for place in ("EOF 7", "intermission 2", "ACK slot", "DLC", "EOF 6")[: 5 - 2 * monitor]:
            network.reach(place, 120)
            network.disturb()
        network.bit(80 if monitor or restricted else 400)
        yield network
