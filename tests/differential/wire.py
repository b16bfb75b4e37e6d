"""Just enough of protocol v5 to send a QUERY and keep its answer as the bytes that came."""

import socket
import struct
import zlib
from dataclasses import dataclass
from urllib.parse import urlsplit

ERROR, STARTUP, QUERY = 0x00, 0x01, 0x07
ROWS = 2
TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Request:
    text: str
    now: int | None = None  # seconds; stands in for the server's clock where values expire
    timestamp: int | None = None
    page_size: int | None = None


@dataclass(frozen=True)
class Answer:
    """All that is compared: an error's code, or else the kind of result, its columns and rows."""

    error: int | None = None
    kind: int | None = None
    columns: tuple[tuple[str, bytes], ...] = ()
    rows: tuple[tuple[bytes | None, ...], ...] = ()

    def beside(self, other: "Answer") -> str:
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
        options = b"\0\1" + sized(b"CQL_VERSION", 2) + sized(b"3.0.0", 2)
        self.socket.sendall(self.frame(STARTUP, options))
        if self.input.read(9)[4:5] != b"\2":
            raise ConnectionError(f"{url} did not answer STARTUP with READY")

    @staticmethod
    def frame(opcode: int, body: bytes) -> bytes:
        return struct.pack(">BBhB", 5, 0, 1, opcode) + sized(body, 4)

    def exchange(self, body: bytes) -> tuple[int, Reader]:
        payload = self.frame(QUERY, body)
        header = (len(payload) | 1 << 17).to_bytes(3, "little")
        check = zlib.crc32(b"\xfa\x2d\x55\xca" + payload).to_bytes(4, "little")
        self.socket.sendall(header + crc24(header).to_bytes(3, "little") + payload + check)
        frame = b""
        while len(frame) < 9 + int.from_bytes(frame[5:9]):
            if not (header := self.input.read(6)):
                raise ConnectionError("the server closed the connection")
            frame += self.input.read((int.from_bytes(header[:3], "little") & 0x1FFFF) + 4)[:-4]
        reader = Reader(frame[9:])
        for _ in range(reader.number(2) if frame[1] & 0x08 else 0):
            reader.string()  # a warning
        return frame[4], reader

    def ask(self, request: Request) -> Answer:
        """Reads every page."""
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
            opcode, reader = self.exchange(head + b"".join(given.values()))
            if opcode == ERROR:
                code, self.message = reader.number(4), reader.string()
                return Answer(error=code)
            self.message = ""
            if (kind := reader.number(4)) != ROWS:
                return Answer(kind=kind)
            flags, width = reader.number(4), reader.number(4)
            state = reader.cell() if flags & 0x02 else None
            reader.string(), reader.string()  # the keyspace and table
            columns = tuple((reader.string(), reader.type()) for _ in range(width))
            rows += [tuple(reader.cell() for _ in columns) for _ in range(reader.number(4))]
            if state is None:
                return Answer(None, ROWS, columns, tuple(rows))
