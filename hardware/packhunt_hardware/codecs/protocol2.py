"""Dynamixel Protocol 2.0, which the servos and the OpenCR board both speak.

Source: the ROBOTIS e-Manual, "Protocol 2.0".
"""

import struct
from collections.abc import Iterable, Mapping
from typing import NamedTuple

PING, READ, WRITE, REBOOT, STATUS, SYNC_READ, SYNC_WRITE = 1, 2, 3, 8, 0x55, 0x82, 0x83
BROADCAST = 0xFE
MAX_ID = 252
ALERT = 0x80
"""The bit of a reply's error byte that tells of a hardware fault. The rest are a number."""
MAX_LENGTH = 1024
"""No device sends more, so a larger length field is damage."""
FILLER = bytes(128)
"""Completes a packet that was cut short, so that the next one is heard. It starts none."""

_HEADER = b"\xff\xff\xfd\x00"
_PLAIN, _STUFFED = b"\xff\xff\xfd", b"\xff\xff\xfd\xfd"
_PREFIX = struct.Struct("<4sBH")


class Item(NamedTuple):
    """An entry in a device's control table."""

    address: int
    format: str
    """A `struct` code."""

    @property
    def size(self) -> int:
        return struct.calcsize("<" + self.format)

    def pack(self, *values: int) -> bytes:
        return struct.pack("<" + self.format, *values)

    def unpack(self, data: bytes) -> tuple[int, ...]:
        return struct.unpack("<" + self.format, data)


PING_REPLY = Item(0, "HB")
"""Model number and firmware version."""


class Packet(NamedTuple):
    id: int
    instruction: int
    params: bytes
    """In a reply, the error byte comes first."""
    intact: bool = True
    """False if the CRC failed, and then nothing else here can be trusted."""


def _crc_of_byte(byte: int) -> int:
    value = byte << 8
    for _ in range(8):
        value = (value << 1 ^ (0x8005 if value & 0x8000 else 0)) & 0xFFFF
    return value


_CRC_TABLE = [_crc_of_byte(byte) for byte in range(256)]


def crc(data: bytes) -> int:
    value = 0
    for byte in data:
        value = (value << 8 & 0xFFFF) ^ _CRC_TABLE[value >> 8 ^ byte]
    return value


def encode(id: int, instruction: int, params: bytes = b"") -> bytes:
    body = (bytes([instruction]) + params).replace(_PLAIN, _STUFFED)
    frame = _PREFIX.pack(_HEADER, id, len(body) + 2) + body
    return frame + crc(frame).to_bytes(2, "little")


def ping(id: int) -> bytes:
    return encode(id, PING)


def read(id: int, item: Item) -> bytes:
    return encode(id, READ, struct.pack("<HH", item.address, item.size))


def write(id: int, item: Item, *values: int) -> bytes:
    return encode(id, WRITE, struct.pack("<H", item.address) + item.pack(*values))


def sync_read(ids: Iterable[int], item: Item) -> bytes:
    return encode(BROADCAST, SYNC_READ, struct.pack("<HH", item.address, item.size) + bytes(ids))


def sync_write(values: Mapping[int, int], item: Item) -> bytes:
    data = b"".join(bytes([id]) + item.pack(value) for id, value in values.items())
    return encode(BROADCAST, SYNC_WRITE, struct.pack("<HH", item.address, item.size) + data)


def status(id: int, error: int = 0, data: bytes = b"") -> bytes:
    return encode(id, STATUS, bytes([error]) + data)


class Decoder:
    """Finds packets in bytes that arrive in any pieces."""

    def __init__(self) -> None:
        self.pending = b""

    def feed(self, data: bytes) -> list[Packet]:
        packets: list[Packet] = []
        self.pending += data
        while (start := self.pending.find(_HEADER)) >= 0:
            self.pending = self.pending[start:]
            if len(self.pending) < _PREFIX.size:
                return packets
            _, id, length = _PREFIX.unpack_from(self.pending)
            if not 3 <= length <= MAX_LENGTH:
                self.pending = self.pending[1:]
                continue
            end = _PREFIX.size + length
            if len(self.pending) < end:
                return packets
            frame, self.pending = self.pending[:end], self.pending[end:]
            body = frame[_PREFIX.size : -2].replace(_STUFFED, _PLAIN)
            intact = crc(frame[:-2]) == int.from_bytes(frame[-2:], "little")
            packets.append(Packet(id, body[0], body[1:], intact))
        self.pending = self.pending[-(len(_HEADER) - 1) :]
        return packets


class Reply(NamedTuple):
    values: tuple[int, ...]
    alert: bool


def replies(pieces: Iterable[bytes], ids: Iterable[int], item: Item) -> dict[int, Reply]:
    """What these devices said of an item, taking pieces until all of them have answered.

    Damaged replies, refusals, echoes and replies to other requests are left out.
    """
    decoder, wanted, size, damaged = Decoder(), set(ids), item.size, 0
    found: dict[int, Reply] = {}
    for piece in pieces:
        for id, instruction, params, intact in decoder.feed(piece):
            fits = instruction == STATUS and id in wanted and len(params) == 1 + size
            if fits and not intact:
                damaged += 1
            elif fits and not params[0] & ~ALERT:
                found[id] = Reply(item.unpack(params[1:]), bool(params[0]))
        if len(found) + damaged >= len(wanted):
            break
    return found
