"""The motor, the inverter and the sensors, and what an ideal drive could get from them."""

import cmath
import math
import random
from typing import NamedTuple

NOMINAL = {"R": 1 / 32, "L": 2, "flux": 4, "J": 1024}
TOLERANCE = {"R": 0.25, "L": 0.10, "flux": 0.08, "J": 0.15}
PHASES = [cmath.rect(1, 2 * math.pi * n / 3) for n in range(3)]


class Sample(NamedTuple):
    current_a: int
    current_b: int
    vbus: int
    hall: int


def deviation():
    """From -1 to 1, and most often at an end."""
    return random.choice((-1, 1, random.uniform(-1, 1)))


class Motor:
    def __init__(self, speed, **deviations):
        """`deviations` fix parameters, as shares of their tolerances. The others are drawn."""
        self.R, self.L, self.flux, self.J = (
            value * (1 + TOLERANCE[name] * deviations.get(name, deviation()))
            for name, value in NOMINAL.items()
        )
        self.speed, self.angle, self.current = speed, random.uniform(0, 2 * math.pi), 0j
        self.load, self.bus, self.jammed = 0.0, 1.0, False
        self._hall_angles = [2 * math.pi * n / 3 + 0.05 * deviation() for n in range(3)]

    @property
    def iq(self):
        return (self.current * cmath.rect(1, -self.angle)).imag

    def sample(self):
        a, b = (round(1024 * (self.current / p).real + random.uniform(-2, 2)) for p in PHASES[:2])
        hall = sum((math.sin(self.angle - at) >= 0) << n for n, at in enumerate(self._hall_angles))
        return Sample(a, b, round(2048 * self.bus + random.uniform(-2, 2)), hall)

    def step(self, duties):
        """One PWM period. `duties` is None if the gates are off."""
        angle = self.angle + self.speed
        if duties is None:
            self.current = 0j
        else:
            volts = (
                2 / 3 * self.bus * sum(d * p for d, p in zip(duties, PHASES, strict=True)) / 4096
            )
            emf = cmath.rect(self.flux, angle) - cmath.rect(self.flux, self.angle)
            if not self.jammed:
                self.speed += (self.flux / 4 * self.iq - self.load) / self.J
            self.current = ((self.L - self.R / 2) * self.current + volts - emf) / (
                self.L + self.R / 2
            )
        self.angle = angle

    def _reachable(self, speed, bus):
        """The centre and radius of the disc of rotor-frame currents that the bus can sustain."""
        impedance = complex(self.R, speed * self.L)
        return -1j * speed * self.flux / impedance, bus / math.sqrt(3) / abs(impedance)

    def available(self, speed, limit, sign, bus):
        """The most torque in the direction `sign`: the top of the overlap of two discs."""
        centre, radius = self._reachable(speed, bus)
        if abs(sign * 1j * limit - centre) <= radius:
            return self.flux / 4 * limit
        distance = abs(centre)
        along = (limit**2 - radius**2 + distance**2) / (2 * distance)
        if along >= limit:
            return 0.0
        across = math.sqrt(limit**2 - along**2)
        corners = (complex(along, side * across) * centre / distance for side in (1, -1))
        return self.flux / 4 * max(sign * corner.imag for corner in corners)

    def ideal_time(self, target, limit):
        speed, sign, periods = self.speed, math.copysign(1, target - self.speed), 0
        while sign * (target - speed) > 0:
            speed += (sign * self.available(speed, limit, sign, self.bus) - self.load) / self.J
            periods += 1
        return periods

    def least_current(self, speed):
        """The smallest current that carries the load at this speed."""
        centre, radius = self._reachable(speed, self.bus)
        iq = 4 * self.load / self.flux
        return math.hypot(iq, min(0, centre.real + math.sqrt(radius**2 - (iq - centre.imag) ** 2)))
