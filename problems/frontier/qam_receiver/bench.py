"""Exact checks on a clean link, and then the trials in noise."""

import random

import cocotb
from domain import fail
from link import CLEAN_DB, MODES, QAM16, QAM64, QPSK, Air, mild, spread
from station import Station
from streams import bursts, steady
from trials import MOST_LOST, TRIALS

from pytest_hwgen import workload


def clean(shapes, lead=None):
    """A burst for each (mode, length)."""
    air = Air()
    for mode, length in shapes:
        air.send(mode, length, mild(), CLEAN_DB, lead)
    air.close()
    return air


async def started(dut, **paces):
    station = Station(dut)
    await station.reset(**paces)
    return station


@cocotb.test()
async def one_burst_of_each_mode(dut):
    station, air = await started(dut), clean([(QPSK, 16), (QAM16, 32), (QAM64, 48)], lead=12)
    with workload(results=len(air.words)):
        await station.exact(air)


@cocotb.test()
async def short_bursts_back_to_back(dut):
    station = await started(dut)
    await station.exact(clean([(QAM64, 1), (QPSK, 1), (QAM64, 2), (QAM16, 1), (QAM64, 3)], lead=4))


@cocotb.test()
async def stalls(dut):
    station = await started(dut, samples=steady(0.75), takes=bursts(6, 8))
    await station.exact(clean((mode, random.randint(5, 16)) for mode in MODES))
    await station.reset(takes=bursts(2, 120), waits=True)
    await station.exact(clean([(QAM64, 5), (QAM16, 2)], lead=4))
    await station.reset(samples=bursts(60, 70))
    await station.exact(clean([(QAM64, 10)]))


@cocotb.test()
async def resets_in_mid_burst(dut):
    station = Station(dut)
    # In the preamble, in the header, in the payload, and with a byte waiting.
    for before, takes in ((60, None), (10, None), (-20, None), (-20, bursts(1, 30))):
        await station.reset(takes=takes)
        air = clean([(random.choice(MODES), 40)], lead=4)
        await station.exact(air, stop=air.bursts[0].centres[0] - before)
    await station.reset()
    await station.exact(clean([(QAM64, 8)], lead=4))


@cocotb.test()
async def foreign_signals(dut):
    station, air = await started(dut), Air()
    for mode, snr_db, lead in ((QPSK, 8, 200), (QAM16, 20, 4), (QAM64, CLEAN_DB, 60)):
        air.send_foreign(mode, 40 * (mode + 1), *spread(1), snr_db, lead)
        air.send(mode, 2, mild(), CLEAN_DB)
    air.close()
    await station.exact(air)


@cocotb.test()
async def the_longest_burst(dut):
    station = await started(dut)
    await station.exact(clean([(QPSK, 256)]))


@cocotb.test()
@cocotb.parametrize(number=range(len(TRIALS)))
async def trial(dut, number):
    station, row = await started(dut), TRIALS[number]
    air = row.air()
    errors, false_packets = await station.errors(air)
    for count, what in ((errors.count(None), "missed bursts"), (false_packets, "false packets")):
        if count > MOST_LOST:
            fail(f'the trial "{row.name}" had {count} {what}, but it allows {MOST_LOST}')
    wrong, bits = row.counted(air.bursts, errors)
    if wrong > row.error_rate * bits:
        fail(
            f'the trial "{row.name}" had {wrong} wrong bits in {bits}, a rate of '
            f"{wrong / bits:.4f}, but it allows {row.error_rate}"
        )
