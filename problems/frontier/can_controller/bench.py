"""Plays the node's user and the rest of the bus. Every episode ends with a reset in mid-work."""

import random

import cocotb
import episodes
from player import Player
from streams import always, bursts

from pytest_hwgen import workload


async def play(dut, networks):
    player = Player(dut)
    for network in list(networks):
        await player.reset(network)
        waits = random.random() < 0.3
        await player.play(network, bursts(3, 6 - waits), waits)


@cocotb.test()
async def plain_frames(dut):
    player, (network,) = Player(dut), episodes.plain()
    await player.reset(network)
    with workload(results=network.host.loaded + len(network.valid)):
        await player.play(network, always(), False)


@cocotb.test()
async def unusual_frames(dut):
    await play(dut, episodes.odd_frames())


@cocotb.test()
async def arbitration(dut):
    await play(dut, episodes.arbitration())


@cocotb.test()
async def acknowledgement(dut):
    await play(dut, episodes.acknowledgement())


@cocotb.test()
async def synchronisation(dut):
    await play(dut, episodes.synchronisation())


@cocotb.test()
async def phase_errors(dut):
    await play(dut, episodes.phase_errors())


@cocotb.test()
async def resets(dut):
    await play(dut, episodes.resets())


@cocotb.test()
async def delay_compensation(dut):
    await play(dut, episodes.delay_compensation())


@cocotb.test()
async def retries_and_aborts(dut):
    await play(dut, episodes.attempts())


@cocotb.test()
async def pauses_and_listening_modes(dut):
    await play(dut, episodes.pauses_and_modes())


@cocotb.test()
async def receive_error_counter(dut):
    await play(dut, episodes.receive_counter())


@cocotb.test()
async def transmit_error_counter(dut):
    await play(dut, episodes.transmit_counter())


@cocotb.test()
async def data_lengths(dut):
    await play(dut, episodes.lengths())


@cocotb.test()
async def wide_timing_settings(dut):
    await play(dut, episodes.wide_settings())


@cocotb.test()
async def errors_in_every_field(dut):
    await play(dut, episodes.every_field())


@cocotb.test()
async def everything_at_once(dut):
    await play(dut, episodes.anything())


@cocotb.test()
async def bus_off_and_recovery(dut):
    await play(dut, episodes.bus_off())
