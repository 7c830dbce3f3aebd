"""The golden model of the protocol, which also plays the other nodes.

Each procedure is a generator that yields the bit to send and is given that bit's value. Those
that `_live` runs return the procedure that follows.
"""

import random
from functools import partial

from frames import STUFF_COUNTS, Frame, crc
from timing import BitTimer

STUFF, FORM, ACK, BIT, CRC = range(1, 6)
SENT, EXHAUSTED, ABORTED, BUS_OFF = range(1, 5)


class BusError(Exception):
    """Its argument is the code for `last_error`."""


class Node:
    def __init__(self, settings):
        self.settings, self.timer = settings, BitTimer(settings, self)
        self.tec = self.rec = self.last_error = self.tx_result = self.quiet_bits = 0
        self.transmitter = self.sending = self.fast = self.after_fdf = self.marked = False
        self.pending, self.seen, self.place = None, Frame(), ""
        self.valid = []
        """The frames received, until the caller takes them away."""
        self.rx_busy, self._pauses = 0, 0
        self._listens = settings.monitor or settings.restricted
        self._failures, self._echo_differs = 0, False
        self._wire, self._plain = [], []
        self._protocol = self._live()
        self._next = next(self._protocol)

    @property
    def fault_state(self):
        return 2 if self.tec > 255 else int(max(self.tec, self.rec) > 127)

    @property
    def _ready(self):
        return self.pending and not self.marked and not self._listens

    def load(self, frame):
        self.pending, self.marked, self._failures, self.tx_result = frame, False, 0, 0

    def start_bit(self):
        if self.place == "idle" and self._ready:
            self.transmitter = self.sending = True
            self.place = "SOF"
            return 0
        return self._next

    def sample(self, value, echo_differs):
        self.after_fdf, self._echo_differs = False, echo_differs
        self._next = self._protocol.send(value)
        if self.pending and not self.sending:
            if self.marked:
                self._finish(ABORTED)
            elif 0 < self.pending.limit == self._failures:
                self._finish(EXHAUSTED)

    def _finish(self, result):
        self.pending, self.tx_result, self.sending = None, result, False

    def _fail_attempt(self):
        self._failures += self.sending
        self.sending = False

    def _charge(self, amount=8):
        if self.transmitter:
            self.tec += 8
        elif not self._listens:
            self.rec = min(self.rec + amount, 255)

    def _live(self):
        step = self._integrate
        while True:
            if self.settings.restricted and step in (self._active_flag, self._overload_flag):
                step = self._integrate
            try:
                step = yield from (self._bus_off if self.tec > 255 else step)()
            except BusError as error:
                step = self._count(error.args[0])

    def _count(self, error):
        passive = self.fault_state == 1
        deferred = passive and error == ACK
        if not deferred and not (self.transmitter and error == STUFF):
            self._charge(8 if "flag" in self.place else 1)
        self.last_error, self.fast = error, False
        self._fail_attempt()
        return partial(self._passive_flag, deferred) if passive else self._active_flag

    def _bit(self, place, sent=1):
        self.place = place
        value = yield sent
        if value > sent or self._echo_differs:
            raise BusError(BIT)
        return value

    def _recessive(self, place):
        if not (yield from self._bit(place)):
            raise BusError(BIT if self.sending else FORM)

    def _integrate(self, place="integration"):
        self.quiet_bits = 0
        while self.quiet_bits < 11:
            value = yield from self._bit(place)
            self.quiet_bits = self.quiet_bits + 1 if value else 0
        return self._idle

    def _bus_off(self):
        self.transmitter = False
        if self.pending:
            self._finish(BUS_OFF)
        for _ in range(128):
            yield from self._integrate("bus-off")
        self.tec = self.rec = 0
        return self._idle

    def _idle(self):
        self.transmitter = False
        while (yield from self._bit("idle")):
            if self.sending:
                raise BusError(BIT)
        return partial(self._frame, True)

    def _intermission(self):
        if self.rx_busy and not self.transmitter and self._pauses < 2:
            self._pauses += 1
            return self._overload_flag
        for n in (1, 2):
            if not (yield from self._bit(f"intermission {n}")):
                return self._overload_flag
        suspends = self.transmitter and self.fault_state == 1
        for place in ["intermission 3"] + ["suspension"] * 8 * suspends:
            if not (yield from self._bit(place)):
                return partial(self._frame, not suspends)
        return self._idle

    def _active_flag(self):
        for n in range(1, 7):
            yield from self._bit(f"active error flag {n}", 0)
        return partial(self._delimiter, "error")

    def _overload_flag(self):
        for n in range(1, 7):
            yield from self._bit(f"overload flag {n}", 0)
        return partial(self._delimiter, "overload")

    def _passive_flag(self, deferred):
        values, place = [], "passive error flag after an ACK error" if deferred else "passive flag"
        while values[-6:] not in ([0] * 6, [1] * 6) and self.tec < 256:
            values.append((yield from self._bit(place)))
            if deferred and values[-1] == 0 and values.count(0) == 1:
                self._charge()
        return partial(self._delimiter, "error")

    def _delimiter(self, kind):
        dominant = 0
        while not (yield from self._bit(f"wait for the {kind} delimiter")):
            dominant += 1
            if dominant % 8 == 0 or (dominant == 1 and kind == "error" and not self.transmitter):
                self._charge()
            if self.tec > 255:
                return self._bus_off
        for n in range(2, 8):
            yield from self._recessive(f"delimiter {n}")
        return self._intermission if (yield from self._bit("delimiter 8")) else self._overload_flag

    def _stuff_bit(self, place, error, arbitrates=False):
        wanted = 1 - self._wire[-1]
        if (yield from self._bit(place, wanted if self.sending else 1)) != wanted:
            raise BusError(BIT if self.sending and not arbitrates else error)
        return wanted

    def _dynamic_stuff(self, before, arbitrates=False):
        if self._wire[-5:] in ([0] * 5, [1] * 5):
            bit = yield from self._stuff_bit(f"stuff bit before {before}", STUFF, arbitrates)
            self._wire.append(bit)

    def _field(self, name, width, own, arbitrates=False, fixed=False):
        """Sends `own` for as long as an attempt lasts. Returns the field's value on the bus."""
        if self.sending and name in self.pending.inverted:
            own ^= 1 << random.randrange(width)
        result = 0
        for n in range(width):
            if not fixed:
                yield from self._dynamic_stuff(name, arbitrates)
            elif n % 4 == 0:
                yield from self._stuff_bit(f"fixed stuff bit in {name}", FORM)
            sent = own >> width - 1 - n & 1 if self.sending else 1
            last = width > 1 and n == width - 1
            value = yield from self._bit(f"last bit of {name}" if last else name, sent)
            if self.sending and value != sent:
                if not arbitrates:
                    raise BusError(BIT)
                self._fail_attempt()
                self.transmitter = False
            self._wire.append(value)
            self._plain.append(value)
            result = result << 1 | value
        return result

    def _frame(self, may_join):
        self.transmitter = self.sending = bool(self.sending or (may_join and self._ready))
        own = self.pending if self.sending else Frame()
        seen = self.seen = Frame()
        self._wire, self._plain, self._pauses = [0], [0], 0
        yield from self._arbitration(own, seen)
        seen.fdf = yield from self._field("FDF", 1, own.fdf)
        if seen.fdf:
            seen.rtr, self.after_fdf = 0, True
            if (yield from self._field("res", 1, 0)) and not self.sending:
                if self.settings.exception_enable:
                    return self._integrate
                raise BusError(FORM)
            seen.brs = self.fast = yield from self._field("BRS", 1, own.brs)
            seen.esi = yield from self._field("ESI", 1, self.fault_state)
        elif seen.ide:
            yield from self._field("r0", 1, 0)
        seen.dlc = yield from self._field("DLC", 4, own.dlc)
        data = yield from self._field("data", 8 * seen.length, int.from_bytes(own.data, "big"))
        seen.data = data.to_bytes(seen.length, "big")
        right = yield from (self._fd_check(seen.length) if seen.fdf else self._classical_check())
        yield from self._recessive("CRC delimiter")
        self.fast = False
        yield from self._acknowledge(seen.fdf, right)
        return (yield from self._end_of_frame(seen))

    def _arbitration(self, own, seen):
        seen.id = (yield from self._field("base identifier", 11, own.id >> 18, True)) << 18
        seen.rtr = yield from self._field("RTR, RRS or SRR", 1, own.ide | own.rtr, True)
        seen.ide = yield from self._field("IDE", 1, own.ide, own.ide)
        if seen.ide:
            seen.id |= yield from self._field("identifier extension", 18, own.id, True)
            seen.rtr = yield from self._field("RTR or RRS", 1, own.rtr, True)

    def _classical_check(self):
        wanted = crc(self._plain, 15)
        found = yield from self._field("CRC", 15, wanted)
        yield from self._dynamic_stuff("CRC delimiter")
        return found == wanted

    def _fd_check(self, length):
        count = STUFF_COUNTS[(len(self._wire) - len(self._plain)) % 8]
        found_count = yield from self._field("stuff count", 4, count, fixed=True)
        width = 17 if length <= 16 else 21
        wanted = crc(self._wire, width)
        found = yield from self._field("CRC", width, wanted, fixed=True)
        return (found_count, found) == (count, wanted)

    def _acknowledge(self, fdf, right):
        if self.sending:
            missing = yield from self._bit("ACK slot")
            if missing and (not fdf or (yield from self._bit("late ACK slot"))):
                raise BusError(ACK)
        else:
            yield from self._bit("ACK slot", int(not right))
            if right:
                self.rec = 119 if self.rec > 127 else max(self.rec - 1, 0)
        if not fdf or not (yield from self._bit("bit after the ACK slot")):
            yield from self._recessive("ACK delimiter")
        if not right and not self.sending:
            raise BusError(CRC)

    def _end_of_frame(self, seen):
        for n in range(1, 7 + self.sending):
            yield from self._recessive(f"EOF {n}")
        self.last_error = 0
        if self.sending:
            self.tec = max(self.tec - 1, 0)
            self._finish(SENT)
            return self._intermission
        self.valid.append(seen)
        return self._intermission if (yield from self._bit("EOF 7")) else self._overload_flag
