"""One AXI port's slice of the packed signals, which looks like a `Domain` to a channel."""

from collections import namedtuple

from domain import Domain
from streams import Sink, Source

FIELDS = {
    "ar": ("id", "addr", "len"),
    "aw": ("id", "addr", "len", "atop"),
    "w": ("data", "last"),
    "r": ("id", "data", "resp", "last"),
    "b": ("id", "resp"),
}
WIDTHS = {"id": 2, "addr": 10, "len": 4, "data": 8, "resp": 2}
DECERR = 3


class PackedDomain(Domain):
    """Remembers what each packed input is driven to."""

    def __init__(self, dut, registered):
        super().__init__(dut, registered=registered)
        self.inputs = {}


class Sender(Source):
    def ready_was_high(self):
        """For use before `step()`."""
        return self._domain.read(self._ready)


class Receiver(Sink):
    def is_taking_last(self):
        """Whether the next `step()` will return a burst's last beat."""
        return bool(self._willing and self._domain.read(self._valid) and self._payload().last)


class Lane:
    def __init__(self, domain, side, index):
        self._domain, self._side, self._index, self._slices = domain, side, index, {}

    def source(self, channel, pace):
        return Sender(self, *self._handshake(channel), self._fields(channel), pace)

    def sink(self, channel, pace, waits=False):
        names, kind = self._fields(channel), namedtuple("Payload", FIELDS[channel])

        def payload():
            if channel == "r" and self.read(names[2]) == DECERR:  # its data has no meaning
                return kind(self.read(names[0]), 0, DECERR, self.read(names[3]))
            return kind(*map(self.read, names))

        return Receiver(self, *self._handshake(channel), payload, pace, waits)

    def width(self, name):
        return self._slices[name][2].bit_count()

    def read(self, name):
        signal, shift, mask = self._slices[name]
        return self._domain.read(signal, mask) >> shift

    def drive(self, name, value):
        signal, shift, mask = self._slices[name]
        inputs = self._domain.inputs
        packed = inputs.get(signal, 0) & ~mask | value << shift
        if packed != inputs.get(signal):
            inputs[signal] = packed
            self._domain.drive(signal, packed)

    def _handshake(self, channel):
        return self._name(channel, "valid"), self._name(channel, "ready")

    def _fields(self, channel):
        return [self._name(channel, field) for field in FIELDS[channel]]

    def _name(self, channel, field):
        signal, width = f"{self._side}_axi_{channel}{field}", WIDTHS.get(field, 1)
        name, shift = f"{signal} of port {self._index}", width * self._index
        self._slices[name] = signal, shift, (1 << width) - 1 << shift
        return name
