"""Sequences of manoeuvres. Each takes a rig whose drive is stopped."""

import itertools
import math
import random
from random import uniform

from rig import LEAST_SPEED


def direction():
    return random.choice((1, -1))


def hall_glitches():
    """Spoils one or two samples in a row, again and again."""
    pattern = itertools.cycle([0] * random.randint(9, 20) + [1, 1, 0, 1, 0, 1, 1])
    return lambda sample: sample._replace(hall=random.choice((0, 7))) if next(pattern) else sample


async def low_speed(rig):
    sign = direction()
    await rig.set_limit(uniform(0.7, 1.2))
    rig.motor.bus = uniform(0.85, 1.15)
    rig.motor.load = sign * uniform(-1, 1) * rig.rated_load(0)
    await rig.move(sign * uniform(LEAST_SPEED, 0.035))
    await rig.load_step(-rig.rated_load(0) * (1 if rig.motor.load > 0 else -1))
    await rig.move(-sign * LEAST_SPEED)
    rig.spoil = hall_glitches()
    await rig.move(-sign * uniform(0.053, 0.06))


async def field_weakening(rig, sign):
    await rig.set_limit(uniform(1.0, 1.2))
    low = uniform(0.85, 0.9)
    rig.motor.bus = uniform(1.05, 1.15)
    await rig.move(rig.top_speed(sign, low))
    rated = rig.rated_load(rig.target, bus=low)
    side = direction()
    await rig.load_step(side * rated)
    rig.spoil = hall_glitches()
    await rig.bus_ramp(low)
    await rig.load_step(-side * rated)
    await rig.move(sign * uniform(0.08, 0.12))


async def top_speed(rig, sign):
    await rig.set_limit(uniform(1.1, 1.2))
    rig.motor.bus = uniform(1.0, 1.15)
    await rig.move(rig.top_speed(sign))
    await rig.move(rig.target - sign * uniform(0.029, 0.04))
    await rig.move(rig.top_speed(-sign), cut_after=random.randint(15, 30))
    await rig.move(rig.motor.speed + sign * 0.025)
    await rig.move(rig.top_speed(-sign))


async def flying_start(rig, change):
    """`change` is the ratio of the target to the speed at the start."""
    await rig.set_limit(uniform(0.7, 0.9))
    rig.motor.bus = uniform(0.85, 1.15)
    rig.motor.load = uniform(-0.2, 0.2)
    await rig.periods(random.choice((0, 1, 5)))
    await rig.move(rig.motor.speed * change)
    await rig.stop()
    await rig.periods(random.randint(1, 6))
    await rig.move(-rig.motor.speed, cut_after=random.randint(16, 24))


async def close_start(rig, target):
    """The load pushes towards a near target, so a wrong first estimate of speed overshoots."""
    await rig.set_limit(1.2)
    rig.motor.load = math.copysign(0.18, rig.motor.speed - target)
    await rig.move(target, cut_after=50)


async def torque_steps(rig):
    sign = direction()
    await rig.set_limit(uniform(0.7, 0.9))
    rig.motor.bus = uniform(0.85, 1.15)
    await rig.move(sign * uniform(0.04, 0.045))
    for iq in (uniform(0.4, 0.7), -uniform(1, 1.99), uniform(1, 1.99), -uniform(0, 0.5)):
        await rig.torque_step(sign * iq)
    await rig.set_limit(1.2)
    await rig.move(sign * 0.1, cut_after=12)
    await rig.set_limit(0.7)
    await rig.move(sign * 0.1)
