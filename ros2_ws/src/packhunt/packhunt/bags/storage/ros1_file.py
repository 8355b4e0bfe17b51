"""ROS 1's bag format 2.0, as specified at wiki.ros.org/Bags/Format/2.0."""

import struct
from collections.abc import Iterator
from io import BytesIO
from typing import IO

from packhunt.bags.storage.base import (
    BATCH_BYTES,
    ROW_BYTES,
    Batch,
    Contents,
    Damage,
    Row,
    take,
    unpack,
)

MAGIC = b"#ROSBAG V2.0\n"
MESSAGE, BAG_HEADER, CHUNK, CHUNK_INFO, CONNECTION = b"\x02", b"\x03", b"\x05", b"\x06", b"\x07"
TIME = struct.Struct("<II")


class Ros1File:
    def __init__(self, stream: IO[bytes], contents: Contents) -> None:
        self._stream, self._contents = stream, contents
        self._indices: dict[bytes, int] = {}
        self._rows: list[Row] = []
        self._bytes = 0
        self._unlisted_chunks: int | None = None
        """Those that the index has yet to list. None if the bag was never closed."""

    def batches(self) -> Iterator[Batch]:
        self._stream.read(len(MAGIC))
        damage = None
        try:
            while self._read_record(self._stream):
                if self._bytes >= BATCH_BYTES:
                    yield Batch.of(self._rows)
                    self._rows, self._bytes = [], 0
        except (KeyError, ValueError, struct.error):
            damage = Damage("has a damaged record")
        except Damage as error:
            damage = error
        if self._rows:
            yield Batch.of(self._rows)
        if damage or self._unlisted_chunks != 0:
            raise damage or Damage("is cut short")

    def _read_record(self, stream: IO[bytes], in_chunk: bool = False) -> bool:
        """False at the end of the stream."""
        if not (head := stream.read(4)):
            return False
        header = _fields(take(stream, _number(head)))
        kind, length = header[b"op"], _number(take(stream, 4))
        if kind == CHUNK and not in_chunk:
            size = _number(header[b"size"])
            data = unpack(stream, header[b"compression"].decode(), length, size)
            chunk = BytesIO(data)
            while self._read_record(chunk, in_chunk=True):
                pass
            if len(data) < size:
                raise Damage("is cut short")
            return True
        body = take(stream, length)
        if kind == MESSAGE:
            index, (seconds, nanos) = self._indices[header[b"conn"]], TIME.unpack(header[b"time"])
            payload = body if self._contents.wanted[index] else b""
            self._rows.append((index, seconds * 10**9 + nanos, payload))
            self._bytes += len(payload) + ROW_BYTES
        elif kind == CONNECTION:
            about = _fields(body)
            self._indices[header[b"conn"]] = self._contents.index(
                header[b"topic"].decode(errors="replace"),
                about[b"type"].decode(errors="replace"),
                "ros1",
                about.get(b"message_definition", b"").decode(errors="replace"),
            )
        elif kind == BAG_HEADER and _number(header[b"index_pos"]):
            self._unlisted_chunks = _number(header[b"chunk_count"])
        elif kind == CHUNK_INFO and self._unlisted_chunks:
            self._unlisted_chunks -= 1
        return True


def _number(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _fields(header: bytes) -> dict[bytes, bytes]:
    fields, at = {}, 0
    while at < len(header):
        end = at + 4 + _number(header[at : at + 4])
        name, value = header[at + 4 : end].split(b"=", 1)
        fields[name], at = value, end
    return fields
