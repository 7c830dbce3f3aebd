"""Runs both directions at once, each on its own clock, with received pause frames between them."""

import contextlib
import itertools
import random

import cocotb
from cocotb.triggers import Timer, gather
from domain import Domain
from frames import IDLE, PAUSE_GROUP
from receive import Receive
from streams import always, bursts, steady
from timer import PauseTimer
from traffic import Incoming, lead_in, outgoing, outgoing_length, requests
from transmit import Transmit

from pytest_hwgen import workload

TX_REGISTERED = ("s_tready", "pause_ready", "paused", "xgmii_txd", "xgmii_txc")
RX_REGISTERED = ("m_tvalid", "ram_en")


async def run(dut, periods_ps, station, incoming, reader, frames, asks=(), **options):
    """`abandon_at` ends the test at that edge of `rx_clk`. `measured` makes it the workload.

    The edges of the two clocks never coincide, so the order of events is clear.
    """
    tx = Domain(dut, "tx_clk", periods_ps[0], TX_REGISTERED)
    tx.drive("address", int.from_bytes(station.address, "big"))
    tx.drive("max_length", station.max_length)
    timer = PauseTimer(tx)
    transmit = Transmit(tx, timer, station.address, frames, asks)
    await Timer(2 * random.randrange(500) + 1, "ps")
    rx = Domain(dut, "rx_clk", periods_ps[1], RX_REGISTERED)
    settings = station.address, station.max_length
    receive = Receive(rx, timer, *settings, incoming, lead_in(), reader, options.get("waits"))
    ended = False

    async def play(domain, reset, period_ps, side):
        nonlocal ended
        await domain.reset(reset, random.randint(6, 8) * max(periods_ps) // period_ps)
        while not ended:
            await domain.cycle()
            side.step()
            finished = transmit.done and receive.done and timer.settled
            ended = ended or finished or rx.now == options.get("abandon_at")

    results = len(frames) + len(incoming)
    with workload(results) if options.get("measured") else contextlib.nullcontext():
        await gather(
            play(tx, "tx_rst", periods_ps[0], transmit), play(rx, "rx_rst", periods_ps[1], receive)
        )


def troubled(count):
    return [
        outgoing(outgoing_length(), errors=0.12, underruns=0.25, delays=0.35) for _ in range(count)
    ]


def hovering(low, high):
    """A reader that stalls just long enough for a backlog to reach the RAM, and then drains it."""
    while True:
        yield from [False] * random.randint(low, high)
        yield from [True] * random.randint(3 * low, 5 * high)


def stalling(stalls):
    """A reader that is ready but for some stretches. Each is its first edge and its length.

    Give a generator: a frame knows its edges only once the line has been laid out.
    """
    edge = 0
    for first, length in stalls:
        yield from [True] * (first - edge) + [False] * length
        edge = first + length
    yield from always()


@cocotb.test()
async def everything_at_once(dut):
    station = Incoming(random.randint(72, 100))
    incoming = station.mixed(130, pauses=0.2)
    await run(
        dut, (6_400, 6_700), station, incoming, hovering(1, 9), troubled(70), requests(14, 140)
    )


@cocotb.test()
async def line_rate(dut):
    station = Incoming(1518)
    incoming = [station.data(random.randint(64, 110)) for _ in range(55)]
    frames = [outgoing(random.randint(53, 90)) for _ in range(60)]
    await run(dut, (6_400, 6_404), station, incoming, always(), frames, measured=True)


@cocotb.test()
async def faulty_frames_behind_a_short_backlog(dut):
    station = Incoming(1518)
    incoming, asks = station.good_and_faulty(300), requests(45, 60)
    await run(dut, (8_400, 6_100), station, incoming, hovering(2, 9), troubled(85), asks)


@cocotb.test()
async def a_slow_reader_overflows_the_buffer(dut):
    station = Incoming(1518)
    incoming = []
    for _ in range(14):
        incoming += station.good_and_faulty(6, longest=110)
        incoming.append(station.pause(random.choice((0, 1, 2))))
    reader = itertools.chain(
        [False] * 130,
        itertools.islice(steady(0.25), 400),
        itertools.islice(bursts(10, 24), 400),
        always(),
    )
    await run(dut, (9_000, 6_400), station, incoming, reader, troubled(35), requests(6, 120))


@cocotb.test()
async def the_buffer_fills_exactly(dut):
    """Good frames of 64 beats in all must be kept, and a pause frame behind them obeyed."""
    station = Incoming(1518)
    incoming, rounds = [], []
    for _ in range(4):
        filling = [station.of_beats(beats) for beats in random.sample((8, 8, 9, 9, 9, 10, 11), 7)]
        filling.insert(random.randint(4, 6), station.data(random.randint(20, 63)))
        later = [station.pause(random.randint(1, 3)), *station.good_and_faulty(5)]
        later[-1].after += (IDLE,) * 400
        incoming += filling + later
        rounds.append((filling[0], later[1]))
    stalls = (
        (first.first_edge, last.arrival(random.randint(0, 12)) - first.first_edge)
        for first, last in rounds
    )
    await run(dut, (11_000, 6_400), station, incoming, stalling(stalls), troubled(30))


@cocotb.test()
async def a_frame_that_has_begun_is_cut(dut):
    """The first just fits, and the second is crowded only at its last beat."""
    station = Incoming(1518)
    incoming, stalls = [], []
    for beats in (64, 65, *random.sample(range(73, 86), 3)):
        incoming += [station.of_beats(beats), *station.good_and_faulty(2)]
        incoming[-1].after += (IDLE,) * 520
        stalls.append((incoming[-3], random.randint(0, 7) * (beats > 65)))
    reader = stalling((frame.arrival(beat), random.randint(66, 72)) for frame, beat in stalls)
    await run(dut, (12_000, 6_400), station, incoming, reader, troubled(20))


@cocotb.test()
@cocotb.parametrize(tx_period_ps=[6_000, 3_400, 12_000, 7_000])
async def reset_in_mid_frame(dut, tx_period_ps):
    """Each leaves frames and a long pause behind, which the next test must not see."""
    station = Incoming(200)
    incoming = [station.data(150), station.pause(999), *station.mixed(1, 0.3), station.data(400)]
    frames = [outgoing(61, underruns=0.5), outgoing(random.randint(300, 900), underruns=0.5)]
    reader = itertools.chain(itertools.islice(bursts(3, 3), 20), steady(0.3))
    periods, edge = (tx_period_ps, 6_400), random.randint(48, 72)
    await run(dut, periods, station, incoming, reader, frames, requests(3, 40), abandon_at=edge)


@cocotb.test()
@cocotb.parametrize(periods_ps=[(12_780, 6_400), (6_400, 12_780)])
async def pause_frames_back_to_back(dut, periods_ps):
    station = Incoming(random.choice((64, 67)))
    incoming = []
    for bit in random.sample(range(16), 16):
        incoming += [station.pause(1 << bit), station.pause(random.choice((0, 0, 1)))]
        incoming += station.mixed(1, pauses=0.7, faults=0.3)
    count = 10 * periods_ps[1] // periods_ps[0] + 4
    await run(dut, periods_ps, station, incoming, always(), troubled(count), requests(count, 40))


@cocotb.test()
async def short_pauses_between_frames(dut):
    station = Incoming(1518)
    incoming = []
    for destination, length in ((PAUSE_GROUP, 64), (station.address, 64), (PAUSE_GROUP, 24)):
        for at in (*range(7), *range(12, 18)):
            incoming += [
                station.lookalike(at, destination, length),
                station.data(random.randint(0, 70)),
                station.pause(1, random.randint(64, 71), gaps=0.7),
            ]
    frames = [outgoing(outgoing_length(), delays=0.3) for _ in range(70)]
    await run(dut, (5_800, 6_400), station, incoming, steady(0.75), frames, requests(10, 200))


@cocotb.test()
async def runts_and_fragments(dut):
    station = Incoming(64)
    incoming = [station.data(random.randint(0, 36), faults=0.2, gaps=0.1) for _ in range(150)]
    await run(dut, (6_400, 6_100), station, incoming, steady(0.7), troubled(45), requests(8, 150))


@cocotb.test()
async def a_reader_that_waits_for_valid(dut):
    station = Incoming(80)
    incoming = station.mixed(16, pauses=0.1)
    await run(dut, (6_400, 6_900), station, incoming, always(), troubled(14), waits=True)


@cocotb.test()
async def long_frames_and_a_long_pause(dut):
    station = Incoming(2045)  # with a tag, the limit needs a twelfth bit
    incoming = [
        station.pause(34),
        station.data(station.max_length + 4, tags=1),
        station.data(random.randint(2048 + 70, 2048 + 99)),
        station.data(station.max_length + 1, tags=0),
    ]
    frames = [outgoing(random.randint(2049, 2100), tags=1), outgoing(random.randint(1025, 1080))]
    await run(dut, (6_400, 6_200), station, incoming, hovering(1, 2), frames, [(0xFFFF, 350)])


@cocotb.test()
async def the_standard_longest_length(dut):
    station = Incoming(1518)
    incoming = [station.data(station.max_length + extra, tags=0) for extra in (0, 1)]
    await run(dut, (6_400, 6_500), station, incoming, always(), troubled(8))
