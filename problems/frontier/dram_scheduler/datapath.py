"""The two buffers and the DRAM's contents. They hold labels in place of data."""

from typing import NamedTuple

from domain import fail


class Value(NamedTuple):
    """What a word holds after a write burst, or from the start if `writer` is None."""

    word: int
    writer: object

    def __str__(self):
        source = f"from {self.writer}" if self.writer else "as it was before any write"
        return f"the word at {4 * self.word:#x} {source}"


NO_DATA = "no valid data"


class Datapath:
    def __init__(self, domain, device, read_words):
        self._domain, self._device = domain, device
        self._read_buffer, self._write_buffer = [NO_DATA] * read_words, [NO_DATA] * 32
        self._writers, self._to_device = {}, None
        self.rdata = NO_DATA

    def step(self, beat):
        """`beat` is the write beat that this edge takes, if any."""
        domain = self._domain
        taken = self._device.takes.pop(domain.now, None)
        if taken is not None and self._to_device:
            self._store(taken, self._to_device)
        self._to_device = None
        if domain.read("wbuf_re"):
            self._to_device = self._write_buffer[domain.read("wbuf_raddr")]
        if beat:
            self._write_buffer[domain.read("wbuf_waddr")] = beat

        given = self._device.gives.pop(domain.now, None)
        if domain.read("rbuf_re"):
            self.rdata = self._read_buffer[self._address("rbuf_raddr")]
        if domain.read("rbuf_we"):
            value = NO_DATA if given is None else Value(given, self._writers.get(given))
            self._read_buffer[self._address("rbuf_waddr")] = value

    def _address(self, name):
        if (address := self._domain.read(name)) >= len(self._read_buffer):
            fail(f"`{name}` is {address}, but the read buffer has {len(self._read_buffer)} words")
        return address

    def _store(self, word, value):
        if value is NO_DATA or value.word != word:
            fail(f"the DRAM writes at {4 * word:#x}, but the write buffer gives it {value}")
        burst = value.writer
        if word not in burst.unwritten:
            fail(f"the DRAM is given {value} twice, or before that burst's address is taken")
        if (earlier := burst.unwritten.pop(word)) is not self._writers.get(word):
            fail(f"the DRAM is given {value} before that of {earlier}, which was taken earlier")
        self._writers[word] = burst
