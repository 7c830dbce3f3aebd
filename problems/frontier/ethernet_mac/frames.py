"""XGMII characters and the formats of frames. A control character has bit 8 set."""

import zlib

CONTROL = 0x100
IDLE, START, TERMINATE, ERROR = (CONTROL | code for code in (0x07, 0xFB, 0xFD, 0xFE))
PREAMBLE = bytes.fromhex("555555555555d5")
PAUSE_GROUP = bytes.fromhex("0180c2000001")
PAUSE_TYPE = bytes.fromhex("88080001")
TAG_TYPE = bytes.fromhex("8100")


def fcs(data):
    return zlib.crc32(data).to_bytes(4, "little")


def pack(characters):
    """Eight characters, as the values of the data pins and the control pins."""
    data = int.from_bytes(bytes(character & 0xFF for character in characters), "little")
    return data, sum(character >> 8 << lane for lane, character in enumerate(characters))


def unpack(data, control):
    lanes = data.to_bytes(8, "little")
    return [byte | (control >> n & 1) << 8 for n, byte in enumerate(lanes)] if control else lanes


def show(character):
    names = {IDLE: "idle", START: "/S/", TERMINATE: "/T/", ERROR: "/E/"}
    kind = "control" if character & CONTROL else "data"
    return names.get(character, f"{kind} {character & 0xFF:#04x}")
