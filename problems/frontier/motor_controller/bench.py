"""Plays the processor, the inverter, the motor and its load."""

import random

import cocotb
import faults
import missions
from missions import direction
from motor import Motor
from pins import Pins
from rig import CONTROL, ESTIMATE, FAULT, LIMIT, SPEED, TORQUE, Rig

from pytest_hwgen import workload

WORKLOAD_PERIODS = 90


async def started(dut, speed=0.0, **deviations):
    pins = Pins(dut)
    await pins.reset()
    return Rig(pins, Motor(speed, **deviations))


async def read_back(rig, values, when):
    for register in random.sample(sorted(values), len(values)):
        await faults.expect(rig, register, f"register {register}", values[register], when)


@cocotb.test()
async def registers(dut):
    rig = await started(dut)
    masks = {CONTROL: 2, SPEED: 0xFFFF, TORQUE: 0xFFF, LIMIT: 0x7FF, FAULT: 0, 6: 0, 7: 0}
    values = dict.fromkeys(masks, 0)
    for register in random.sample(range(8), 8):
        pattern = random.getrandbits(16)
        for data in (pattern, ~pattern, -1):
            await rig.period()
            await rig.pins.write(register, data & ~1 if register == CONTROL else data)
            if register != ESTIMATE:
                values[register] = data & masks[register]
            await rig.period()
            await read_back(rig, values, f"after a write to register {register}")


@cocotb.test()
async def start_from_rest(dut):
    rig = await started(dut, R=0, L=0, flux=0, J=0)
    await rig.period()
    await read_back(rig, dict.fromkeys((CONTROL, SPEED, TORQUE, LIMIT, FAULT), 0), "after a reset")
    await rig.period()
    await rig.set_limit(1.0)
    with workload(results=WORKLOAD_PERIODS):
        await rig.move(0.06, cut_after=WORKLOAD_PERIODS)
    await faults.give(rig, {"vbus": 0, "current_a": 2047}, faults.UNDERVOLTAGE | faults.OVERCURRENT)


@cocotb.test()
async def trips(dut):
    rig = await started(dut, 0.03)
    await rig.set_limit(0.7)
    await faults.give(rig, {"vbus": 4000, "current_b": 2000, "hall": 0})
    for n, (fields, expected) in enumerate(faults.false_samples()):
        await rig.period()
        await rig.command(-0.08 if rig.motor.speed > 0 else 0.08)
        await rig.periods(4 * (n % 2))
        await faults.give(rig, fields, expected)
        await (faults.clear(rig, expected) if expected else rig.stop())


@cocotb.test()
async def hall_faults(dut):
    rig = await started(dut, 0.03 * direction())
    await rig.set_limit(0.7)
    for codes in ((0, 7, 0), (7, 7, 7)):
        await rig.move(2 * rig.motor.speed, cut_after=10)
        for code in codes[:2]:
            await faults.give(rig, {"hall": code})
        await faults.give(rig, {"hall": codes[2]}, faults.HALL)
        await faults.clear(rig, faults.HALL)
        for code in codes:
            await faults.give(rig, {"hall": code})


@cocotb.test()
async def jammed_rotor(dut):
    rig = await started(dut)
    rig.motor.jammed = True
    await rig.set_limit(random.uniform(0.7, 1.2))
    await rig.command(0.1 * direction())
    await rig.periods(random.randint(10, 20))
    if random.getrandbits(1):
        await faults.give(rig, {"hall": 7})
    else:
        await rig.stop()
        await rig.period()
        await rig.command(-rig.target)
    await rig.periods(299)
    await faults.give(rig, {}, faults.STALL)
    await faults.clear(rig, faults.STALL)
    await rig.command(rig.target)
    await rig.periods(12)
    await rig.pins.linger()


async def fly(dut, mission, speed, *arguments, **deviations):
    rig = await started(dut, speed, **deviations)
    await mission(rig, *arguments)
    await rig.pins.linger()


@cocotb.test()
async def flying_start(dut):
    await fly(dut, missions.flying_start, 0.09 * direction(), 0.6, L=-1, flux=1)


@cocotb.test()
async def torque_steps(dut):
    await fly(dut, missions.torque_steps, 0.0)


@cocotb.test()
async def low_speed(dut):
    await fly(dut, missions.low_speed, 0.0, R=direction())


@cocotb.test()
async def field_weakening_and_top_speed(dut):
    """Covers both directions, and both ends of the inductance's range."""
    sign, end = direction(), direction()
    rig = await started(dut, 0.09 * sign, L=end)
    await missions.field_weakening(rig, sign)
    await rig.pins.linger()
    await rig.pins.reset()
    await missions.top_speed(Rig(rig.pins, Motor(-0.09 * sign, L=-end)), -sign)


@cocotb.test()
async def flying_starts_near_the_target(dut):
    pins, sign = Pins(dut), direction()
    for speed, target in ((0.09, 0.074), (-0.09, -0.074), (0.074 * sign, 0.09 * sign)):
        await pins.reset()
        await missions.close_start(Rig(pins, Motor(speed)), target)
