"""What the readers of all formats hand over: channels, and messages in batches."""

import bz2
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from operator import itemgetter
from typing import IO, Any, NamedTuple

import lz4.frame
import numpy as np
import zstandard
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Buffer = bytes | bytearray
Row = tuple[int, int, Buffer]
"""A message's channel, time and bytes."""

BATCH_BYTES = 4 << 20
ROW_BYTES = 100
"""About what a `Row` takes beside its message."""
MAX_RECORD_BYTES = 256 << 20
UNPACK_BYTES = 1 << 18
PLAIN = ("", "none")
UNPACKING_ERRORS = (zstandard.ZstdError, RuntimeError, OSError, EOFError)
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class Damage(Exception):
    """Part of a file cannot be read. The message completes "<file name> ..."."""


class Channel(NamedTuple):
    topic: str
    type: str
    """As ROS 2 spells it: nav_msgs/msg/Odometry."""
    encoding: str
    """cdr, ros1, or something that is only counted."""
    definition: str = ""
    """The type's .msg or .idl text, where the bag has it."""


class Batch(NamedTuple):
    """Messages in the file's order. One that was not wanted may come without its bytes."""

    channels: Ints
    """Indices into `Contents.channels`."""
    times_ns: Ints
    starts: Ints
    ends: Ints
    data: Buffer

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Batch":
        channels, times_ns, payloads = (list(map(itemgetter(n), rows)) for n in range(3))
        sizes = np.fromiter(map(len, payloads), np.int64, len(payloads))
        ends = sizes.cumsum()
        heads = np.array([channels, times_ns], np.int64)
        return cls(heads[0], heads[1], ends - sizes, ends, b"".join(payloads))


@dataclass
class Contents:
    """What a pass over a bag has met so far."""

    wants: Callable[[Channel], bool]
    channels: list[Channel] = field(default_factory=list)
    wanted: list[bool] = field(default_factory=list)
    metadata: dict[str, dict[str, str]] = field(default_factory=dict)
    """MCAP's metadata records, by name."""
    problems: list[str] = field(default_factory=list)
    """Why some of the recording may be missing."""
    _indices: dict[Channel, int] = field(default_factory=dict)

    def index(self, topic: str, type_name: str, encoding: str, definition: str) -> int:
        """The same for every file of a split bag."""
        if type_name.count("/") == 1:
            type_name = type_name.replace("/", "/msg/")
        channel = Channel(topic, type_name, encoding, definition)
        if channel not in self._indices:
            self._indices[channel] = len(self.channels)
            self.channels.append(channel)
            self.wanted.append(self.wants(channel))
        return self._indices[channel]


def numbers_at(data: Buffer, dtype: str, offsets: Ints) -> NDArray[Any]:
    """The number that starts at each of the offsets, aligned or not."""
    count = max(len(data) - np.dtype(dtype).itemsize + 1, 0)
    return np.ndarray((count,), dtype, data, strides=(1,))[offsets]


def _read_up_to(stream: IO[bytes], size: int) -> bytes:
    """Sizes come from the file, and a damaged one must not use up the memory."""
    if size > MAX_RECORD_BYTES:
        raise Damage(f"has a record of {size} bytes, and the limit is {MAX_RECORD_BYTES >> 20} MB")
    return stream.read(size)


def take(stream: IO[bytes], size: int) -> bytes:
    if len(data := _read_up_to(stream, size)) < size:
        raise Damage("is cut short")
    return data


def unpack(stream: IO[bytes], compression: str, stored: int, size: int) -> Buffer:
    """A chunk of `size` bytes that takes up `stored`, or as much as a cut has left of it."""
    if compression in PLAIN:
        return _read_up_to(stream, min(stored, size))
    chunk, data = unpacking(BytesIO(_read_up_to(stream, stored)), compression), bytearray()
    with suppress(*UNPACKING_ERRORS):
        while len(data) < min(size, MAX_RECORD_BYTES) and (more := chunk.read1(UNPACK_BYTES)):
            data += more
    return data


def unpacking(stream: IO[bytes], compression: str) -> Any:
    """A stream of the unpacked bytes, which can seek forwards."""
    if compression in PLAIN:
        return stream
    if compression == "zstd":
        return zstandard.ZstdDecompressor().stream_reader(
            stream, read_across_frames=True, closefd=False
        )
    if compression == "lz4":
        return lz4.frame.open(stream)
    if compression == "bz2":
        return bz2.open(stream)
    raise Damage(f"is compressed with {compression[:20]!r}; zstd, lz4 and bz2 can be read")
