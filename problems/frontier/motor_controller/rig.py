"""Takes the drive through the manoeuvres of the specification, and checks their limits."""

import functools
import math
import operator
import random

from domain import fail

CONTROL, SPEED, TORQUE, LIMIT, FAULT, ESTIMATE = range(6)
RUN, TORQUE_MODE = 1, 2
TOP_SPEED, LEAST_SPEED = 0.22, 0.03
BAND = 0.003
STEADY_PERIODS = 24


class Rig:
    """A motor on the design's pins. `spoil`, if set, changes each sample before it is given."""

    def __init__(self, pins, motor):
        self.pins, self.motor, self.spoil = pins, motor, None
        self.target = self.limit = 0.0
        self.running = self.gates_on = False
        self._age, self._limits, self._doing = 0, [], "idle"
        self._duties = []

    def at_most(self, rule, value, bound):
        if value > bound:
            m = self.motor
            fail(
                f"{rule} is {value:.4f}, but may be at most {bound:.4f} ({self._doing}; "
                f"speed {m.speed:.4f}, limit {self.limit:.2f}, load {m.load:.2f}, bus {m.bus:.2f}, "
                f"R {m.R:.4f}, L {m.L:.2f}, flux {m.flux:.2f}, J {m.J:.0f})"
            )

    async def period(self):
        sample = self.motor.sample()
        duties = await self.pins.sample(self.spoil(sample) if self.spoil else sample)
        self._age += 1
        if duties is None and self.running and (self.gates_on or self._age >= 4):
            fail(
                f"`gate_enable` is low at sample {self._age} after RUN was set ({self._doing}). "
                "It must be high by the fourth, and stay so until a stop or a fault"
            )
        if duties is not None and not self.running:
            fail("`gate_enable` is high while RUN is 0")
        self.gates_on = duties is not None
        self._check_resolution(duties)
        self.motor.step(duties)
        self._limits = [*self._limits[-11:], self.limit]
        self.at_most(
            "Current limit: the current", abs(self.motor.current), max(self._limits) + 0.12
        )

    def _check_resolution(self, duties):
        if duties is None or abs(self.motor.speed) < LEAST_SPEED:
            self._duties = []
            return
        self._duties.append(duties)
        if len(self._duties) == 128:
            for phase, values in zip("abc", zip(*self._duties, strict=True), strict=True):
                changed = functools.reduce(operator.or_, (value ^ values[0] for value in values))
                if stuck := ~changed & 0xFF:
                    fail(
                        f"Resolution: bits {stuck:#x} of `duty_{phase}` stood still for 128 periods"
                    )
            self._duties = []

    async def periods(self, count):
        for _ in range(count):
            await self.period()

    def rated_load(self, speed, limit=None, bus=None):
        """The largest load of an operating point, or None if the speed is out of range."""
        limit, motor = limit or self.limit, self.motor
        torque = min(motor.available(speed, limit, sign, bus or motor.bus) for sign in (1, -1))
        return 0.6 * torque if torque >= motor.flux / 4 * limit / 2 else None

    def allows(self, speed, limit=None, bus=None):
        rated = self.rated_load(speed, limit, bus)
        return rated is not None and abs(self.motor.load) <= rated

    def top_speed(self, sign, bus=None):
        counts = int(16384 * TOP_SPEED)
        while not self.allows(sign * counts / 16384, bus=bus):
            counts -= 16
        return sign * counts / 16384

    async def set_limit(self, limit):
        self.limit = round(1024 * limit) / 1024
        await self.pins.write(LIMIT, round(1024 * limit))

    async def command(self, target):
        self.target = round(16384 * target) / 16384
        self._doing = f"move from {self.motor.speed:.4f} to {self.target:.4f}"
        await self.pins.write(SPEED, round(16384 * target))
        await self.pins.write(CONTROL, RUN)
        if not self.running:
            self.running, self.gates_on, self._age = True, False, 0

    async def stop(self):
        await self.pins.write(CONTROL, 0)
        await self.stopped("the write that clears RUN")

    async def stopped(self, cause):
        self.running = False
        if await self.pins.gates_soon():
            fail(f"`gate_enable` is still high at the second edge after {cause}")

    async def move(self, target, cut_after=None):
        """A start, if the drive is stopped. `cut_after` periods leave the move unfinished."""
        starting = not self.running
        await self.command(target)
        sign = math.copysign(1, self.target - self.motor.speed)
        ideal = self.motor.ideal_time(self.target, self.limit)
        allowed = math.ceil(1.1 * ideal) + (110 if starting else 85)
        for _ in range(cut_after or allowed):
            await self.period()
            overshoot = sign * (self.motor.speed - self.target)
            self.at_most("Move: the overshoot", overshoot, 0.022 if starting else 0.011)
        if not cut_after:
            await self.steady(f"{allowed} periods, with an ideal time of {ideal}")

    async def steady(self, after):
        self._doing += f", after {after}"
        squares = 0.0
        for n in range(STEADY_PERIODS):
            self.at_most("Settling: the speed error", abs(self.motor.speed - self.target), BAND)
            if n % 8 == 7:
                estimate = ((await self.pins.read(ESTIMATE) ^ 0x8000) - 0x8000) / 16384
                self.at_most(
                    "Settled: the error of ESTIMATE", abs(estimate - self.motor.speed), 0.002
                )
            squares += abs(self.motor.current) ** 2
            await self.period()
        excess = math.sqrt(squares / STEADY_PERIODS) - self.motor.least_current(self.target)
        self.at_most("Settled: the RMS current above the least", excess, 0.16)

    async def load_step(self, towards):
        load = max(self.motor.load - 0.6, min(self.motor.load + 0.6, towards))
        self._doing = f"load step from {self.motor.load:.2f} at {self.target:.4f}"
        bound = BAND + 0.021 * abs(load - self.motor.load)
        self.motor.load = load
        for _ in range(100):
            await self.period()
            self.at_most("Load step: the speed error", abs(self.motor.speed - self.target), bound)
        await self.steady("100 periods")

    async def bus_ramp(self, bus):
        self._doing = f"bus ramp from {self.motor.bus:.2f} at {self.target:.4f}"
        count = math.ceil(abs(bus - self.motor.bus) / 0.01)
        slope = (bus - self.motor.bus) / count
        for n in range(count + 12):
            self.motor.bus += slope * (n < count)
            await self.period()
            self.at_most("Bus ramp: the speed error", abs(self.motor.speed - self.target), BAND)
        await self.steady("the ramp")

    async def torque_step(self, iq):
        self._doing = f"torque step from {self.motor.iq:.2f} to {iq:.2f}"
        await self.pins.write(TORQUE, round(1024 * iq))
        await self.pins.write(CONTROL, RUN | TORQUE_MODE)
        wanted = max(-self.limit, min(self.limit, round(1024 * iq) / 1024))
        await self.periods(11)
        for _ in range(random.randint(3, 5)):
            await self.period()
            self.at_most("Torque step: the error of iq", abs(self.motor.iq - wanted), 0.08)
