"""MCAP, as specified at mcap.dev. The `mcap` library parses all but the messages and chunks."""

import os
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import IO

import numpy as np
from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.reader import SeekingReader

from packhunt.bags.storage.base import (
    BATCH_BYTES,
    UNPACKING_ERRORS,
    Batch,
    Buffer,
    Contents,
    Damage,
    numbers_at,
    take,
    unpack,
    unpacking,
)

MAGIC = b"\x89MCAP0\r\n"
RECORD = struct.Struct("<BQ")
CHUNK = struct.Struct("<16xQII")
# From the start of a message's record.
LENGTH_AT, CHANNEL_AT, LOG_TIME_AT, PAYLOAD_AT = 1, 9, 15, 31
MESSAGE = int(Opcode.MESSAGE)
# With messages this large on average, skipping the unwanted ones is worth a look at the index.
BULKY_BYTES = 8192
INDEX_ENTRY_BYTES = 16
MALFORMED = (McapError, struct.error, ValueError, OverflowError, MemoryError)


class McapFile:
    def __init__(self, stream: IO[bytes], contents: Contents) -> None:
        self._stream, self._contents = stream, contents
        self._schemas: dict[int, records.Schema] = {}
        self._indices = np.full(1 << 16, -1)
        """From this file's channel ids to the bag's."""
        self._bulky: dict[int, records.ChunkIndex] = {}
        self._promised = self._read = self._bad_chunks = 0
        self._data = bytearray()
        self._offsets: list[int] = []
        self._skipped: list[tuple[int, int, int]] = []
        """For each: how many were kept before it, its channel and its time."""

    def batches(self) -> Iterator[Batch]:
        if self._stream.seekable():
            self._read_summary()
        self._stream.read(len(MAGIC))
        try:
            while self._read_record():
                if len(self._data) >= BATCH_BYTES:
                    yield self._flush()
        except (Damage, *MALFORMED) as error:
            yield self._flush()
            raise error if isinstance(error, Damage) else Damage("has a damaged record") from None
        yield self._flush()
        if self._bad_chunks:
            raise Damage(f"is damaged in {self._bad_chunks} of its chunks")
        if self._read < self._promised:
            raise Damage(f"holds {self._read} of the {self._promised} messages in its index")

    def _read_summary(self) -> None:
        """A file that was closed lists its channels and chunks at the end."""
        stream = self._stream
        with suppress(OSError, StopIteration, *MALFORMED):
            stream.seek(-len(MAGIC), os.SEEK_END)
            closed = stream.read() == MAGIC
            stream.seek(0)
            if closed and (summary := SeekingReader(stream).get_summary()):
                self._schemas.update(summary.schemas)
                for channel in summary.channels.values():
                    self._add_channel(channel)
                self._promised = summary.statistics.message_count if summary.statistics else 0
                chunks = filter(self._is_bulky, summary.chunk_indexes)
                self._bulky = {chunk.chunk_start_offset: chunk for chunk in chunks}
        stream.seek(0)

    def _is_bulky(self, chunk: records.ChunkIndex) -> bool:
        """Any other is read whole, which also lets its checksum be tested."""
        channels = self._indices[list(chunk.message_index_offsets)].tolist()
        messages = chunk.message_index_length / INDEX_ENTRY_BYTES
        large = 0 < messages < chunk.uncompressed_size / BULKY_BYTES and -1 not in channels
        return large and not all(self._contents.wanted[channel] for channel in channels)

    def _read_record(self) -> bool:
        """False after the last."""
        head = take(self._stream, RECORD.size)
        opcode, length = RECORD.unpack(head)
        if opcode == Opcode.CHUNK:
            self._read_chunk(length)
        elif opcode == Opcode.FOOTER:
            take(self._stream, length + len(MAGIC))
        elif opcode in (Opcode.MESSAGE_INDEX, Opcode.CHUNK_INDEX):
            take(self._stream, length)
        elif opcode:
            self._walk(head + take(self._stream, length))
        else:  # A power cut leaves zeros.
            raise Damage("is cut short")
        return opcode != Opcode.FOOTER

    def _read_chunk(self, length: int) -> None:
        stream, began = self._stream, self._stream.tell()
        size, crc, name_size = CHUNK.unpack(take(stream, CHUNK.size))
        compression = take(stream, name_size).decode()
        stored = int.from_bytes(take(stream, 8), "little")
        if index := self._bulky.get(began - RECORD.size):
            self._pick_from_chunk(index)
            stream.seek(began + length + index.message_index_length)
            return
        data = unpack(stream, compression, stored, size)
        unread = began + length - stream.tell()
        if unread > 0 and len(data) < size:  # What is left of a chunk that the cut went through.
            self._walk(data)
        take(stream, max(unread, 0))
        if len(data) < size or (crc and zlib.crc32(data) != crc) or self._walk(data) != size:
            self._bad_chunks += 1

    def _pick_from_chunk(self, index: records.ChunkIndex) -> None:
        """Read only the wanted messages, and count the others from the index."""
        stream, began, entries = self._stream, self._stream.tell(), []
        for id_, offset in index.message_index_offsets.items():
            stream.seek(offset + RECORD.size + 2)
            listed = take(stream, int.from_bytes(take(stream, 4), "little"))
            channel = int(self._indices[id_])
            entries += [(at, channel, ns) for ns, at in struct.iter_unpack("<qq", listed)]
        stream.seek(began)
        chunk = unpacking(stream, index.compression)
        try:
            for offset, channel, time_ns in sorted(entries):
                if not self._contents.wanted[channel]:
                    self._skipped.append((len(self._offsets), channel, time_ns))
                    continue
                chunk.seek(offset + began * (chunk is stream))
                head = take(chunk, RECORD.size)
                self._walk(head + take(chunk, RECORD.unpack(head)[1]))
        except (Damage, *UNPACKING_ERRORS):
            self._bad_chunks += 1

    def _walk(self, data: Buffer) -> int:
        """Take in the whole records that `data` starts with. Returns their size."""
        base, at, end = len(self._data), 0, len(data)
        self._data += data
        unpack_head, keep = RECORD.unpack_from, self._offsets.append
        while at + 9 <= end:
            opcode, length = unpack_head(data, at)
            if (following := at + 9 + length) > end or not opcode:
                break
            if opcode != MESSAGE:
                self._define(opcode, data[at + 9 : following])
            elif length >= PAYLOAD_AT - 9:
                keep(base + at)
            at = following
        return at

    def _define(self, opcode: int, body: Buffer) -> None:
        if opcode == Opcode.SCHEMA:
            schema = records.Schema.read(ReadDataStream(BytesIO(body)))
            self._schemas[schema.id] = schema
        elif opcode == Opcode.CHANNEL:
            self._add_channel(records.Channel.read(ReadDataStream(BytesIO(body))))
        elif opcode == Opcode.METADATA:
            record = records.Metadata.read(ReadDataStream(BytesIO(body)))
            self._contents.metadata.setdefault(record.name, record.metadata)

    def _add_channel(self, channel: records.Channel) -> None:
        schema = self._schemas.get(channel.schema_id)
        name, text = (schema.name, schema.data.decode(errors="replace")) if schema else ("", "")
        self._indices[channel.id] = self._contents.index(
            channel.topic, name, channel.message_encoding, text
        )

    def _flush(self) -> Batch:
        data, at = self._data, np.array(self._offsets, np.int64)
        channels = self._indices[numbers_at(data, "<u2", at + CHANNEL_AT)]
        self._bad_chunks += bool((channels < 0).any())
        channels, at = channels[channels >= 0], at[channels >= 0]
        ends = at + RECORD.size + numbers_at(data, "<i8", at + LENGTH_AT)
        times_ns = numbers_at(data, "<i8", at + LOG_TIME_AT)
        table = np.array([channels, times_ns, at + PAYLOAD_AT, ends])
        if self._skipped:
            skipped = np.array([(*one, 0, 0) for one in self._skipped]).T
            table = np.insert(table, skipped[0].clip(max=len(at)), skipped[1:], axis=1)
        channels, times_ns, starts, ends = table
        self._data, self._offsets, self._skipped = bytearray(), [], []
        self._read += len(channels)
        return Batch(channels, times_ns, starts, ends, data)
