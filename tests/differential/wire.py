"""Just enough of protocol v5 to send a QUERY or PREPARE and keep its answer as it came."""

import socket
import struct
import zlib
from dataclasses import dataclass
from urllib.parse import urlsplit

ERROR, STARTUP, QUERY, PREPARE, REGISTER = 0x00, 0x01, 0x07, 0x09, 0x0B
ROWS = 2
SEGMENT = 0x1FFFF  # the most bytes that one holds
TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Request:
    text: str
    now: int | None = None  # seconds; stands in for the server's clock where values expire
    timestamp: int | None = None
    page_size: int | None = None
    prepare: bool = False


@dataclass(frozen=True)
class Answer:
    """All that is compared: an error's code, or else the kind of result, its columns and rows."""

    error: int | None = None
    kind: int | None = None
    columns: tuple[tuple[str, bytes], ...] = ()
    rows: tuple[tuple[bytes | None, ...], ...] = ()

    def beside(self, other: Answer) -> str:
        """Describes the first thing in which it differs."""
        if self.error is not None:
            return f"error {self.error:#06x}"
        if self.columns != other.columns or self.kind != other.kind:
            columns = [(name, kind.hex()) for name, kind in self.columns]
            return f"kind {self.kind}, {len(self.rows)} rows of {columns}"
        for number, (own, others) in enumerate(zip(self.rows, other.rows, strict=False)):
            for (name, _), cell, other_cell in zip(self.columns, own, others, strict=True):
                if cell != other_cell:
                    return f"{len(self.rows)} rows; {name} of row {number} is {cell and cell.hex()}"
        return f"{len(self.rows)} rows"


class Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, size: int) -> bytes:
        self.at += size
        return self.data[self.at - size : self.at]

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size), signed=size == 4)

    def string(self) -> str:
        return self.take(self.number(2)).decode()

    def cell(self) -> bytes | None:
        size = self.number(4)
        return None if size < 0 else self.take(size)

    def type(self) -> bytes:
        start, kind = self.at, self.number(2)
        for _ in range({0x00: 1, 0x30: 2}.get(kind, 0)):
            self.string()
        parts = self.number(2) if kind >= 0x30 else {0x20: 1, 0x21: 2, 0x22: 1}.get(kind, 0)
        for _ in range(parts):
            if kind == 0x30:
                self.string()
            self.type()
        return self.data[start : self.at]

    def columns(self, flags: int, count: int) -> tuple[tuple[str, bytes], ...]:
        found = []
        for number in range(0 if flags & 0x04 else count):
            if number == 0 or not flags & 0x01:
                self.string(), self.string()  # the keyspace and table
            found.append((self.string(), self.type()))
        return tuple(found)


def sized(data: bytes, width: int) -> bytes:
    return len(data).to_bytes(width) + data


def crc24(data: bytes) -> int:
    crc = 0x875060
    for byte in data:
        crc ^= byte << 16
        for _ in range(8):
            crc = crc << 1 ^ (0x1974F0B if crc & 0x800000 else 0)
    return crc


class Connection:
    def __init__(self, url: str) -> None:
        address = urlsplit(url)
        self.socket = socket.create_connection((address.hostname, address.port), TIMEOUT_SECONDS)
        self.input = self.socket.makefile("rb")
        self.message = ""  # of the last error
        self.unread = b""
        options = b"\0\1" + sized(b"CQL_VERSION", 2) + sized(b"3.0.0", 2)
        self.socket.sendall(self.frame(STARTUP, options))
        if self.input.read(9)[4:5] != b"\2":
            raise ConnectionError(f"{url} did not answer STARTUP with READY")

    @staticmethod
    def frame(opcode: int, body: bytes) -> bytes:
        return struct.pack(">BBhB", 5, 0, 1, opcode) + sized(body, 4)

    def exchange(self, opcode: int, body: bytes) -> tuple[int, Reader]:
        message = self.frame(opcode, body)
        for start in range(0, len(message), SEGMENT):
            payload = message[start : start + SEGMENT]
            header = (len(payload) | (len(message) <= SEGMENT) << 17).to_bytes(3, "little")
            check = zlib.crc32(b"\xfa\x2d\x55\xca" + payload).to_bytes(4, "little")
            self.socket.sendall(header + crc24(header).to_bytes(3, "little") + payload + check)
        return self.receive()

    def receive(self) -> tuple[int, Reader]:
        while len(self.unread) < (size := 9 + int.from_bytes(self.unread[5:9])):
            if not (header := self.input.read(6)):
                raise ConnectionError("the server closed the connection")
            length = int.from_bytes(header[:3], "little") & SEGMENT
            self.unread += self.input.read(length + 4)[:-4]
        frame, self.unread = self.unread[:size], self.unread[size:]
        reader = Reader(frame[9:])
        for _ in range(reader.number(2) if frame[1] & 0x08 else 0):
            reader.string()  # a warning
        return frame[4], reader

    def watch_schema(self) -> None:
        """From now on the connection is only for `schema_events`."""
        self.exchange(REGISTER, b"\0\1" + sized(b"SCHEMA_CHANGE", 2))

    def schema_events(self, keyspace: str) -> list[str]:
        """Those about `keyspace`, up to its end."""
        events: list[str] = []
        while f"DROPPED KEYSPACE {keyspace}" not in events[-1:]:
            reader, words = self.receive()[1], []
            while reader.at < len(reader.data):
                words.append(reader.string())
            if words[3] == keyspace:
                events.append(" ".join(words[1:]))
        return events

    def refusal(self, reader: Reader) -> Answer:
        code, self.message = reader.number(4), reader.string()
        return Answer(error=code)

    def prepare(self, text: str) -> Answer:
        """Its columns are the markers and then the results; its row is the key's markers."""
        opcode, reader = self.exchange(PREPARE, sized(text.encode(), 4) + bytes(4))
        if opcode == ERROR:
            return self.refusal(reader)
        kind = reader.number(4)
        reader.take(reader.number(2)), reader.take(reader.number(2))  # the two ids
        flags, count = reader.number(4), reader.number(4)
        key = reader.take(2 * reader.number(4))
        columns = reader.columns(flags, count)
        columns += reader.columns(reader.number(4), reader.number(4))
        return Answer(None, kind, columns, ((key,) * len(columns),))

    def ask(self, request: Request) -> Answer:
        """Reads every page."""
        self.message = ""
        if request.prepare:
            return self.prepare(request.text)
        rows: list[tuple[bytes | None, ...]] = []
        state = None
        while True:
            fields = {
                0x04: request.page_size and struct.pack(">i", request.page_size),
                0x08: state and sized(state, 4),
                0x20: request.timestamp and struct.pack(">q", request.timestamp),
                0x100: request.now and struct.pack(">I", request.now),
            }
            given = {flag: field for flag, field in fields.items() if field}
            head = sized(request.text.encode(), 4) + struct.pack(">HI", 1, sum(given))
            opcode, reader = self.exchange(QUERY, head + b"".join(given.values()))
            if opcode == ERROR:
                return self.refusal(reader)
            if (kind := reader.number(4)) != ROWS:
                return Answer(kind=kind)
            flags, width = reader.number(4), reader.number(4)
            state = reader.cell() if flags & 0x02 else None
            columns = reader.columns(flags, width)
            rows += [tuple(reader.cell() for _ in columns) for _ in range(reader.number(4))]
            if state is None:
                return Answer(None, ROWS, columns, tuple(rows))
