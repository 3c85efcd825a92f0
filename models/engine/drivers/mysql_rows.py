"""All that Rostra knows of aiomysql's insides: reading the rows that have already arrived.

aiomysql goes through five coroutines for each row, which is a fifth of what a transcript costs.
Whatever is not a plain, whole row is still left to it.
"""

from typing import Any

from aiomysql.connection import Connection, MySQLResult

_NULL, _TWO_BYTES, _EOF = 0xFB, 0xFC, 0xFE  # from 0xFE up, a packet is an end or an error
_LONGEST = 0xFFFF  # so that no value's length takes more than two bytes


class _Result(MySQLResult):  # type: ignore[misc]
    connection: Any

    async def _read_rowdata_packet(self) -> None:
        rows = self._arrived()
        while not self._check_packet_is_eof(packet := await self.connection._read_packet()):
            rows.append(self._read_row_from_packet(packet))
            rows += self._arrived()
        self.rows, self.affected_rows = tuple(rows), len(rows)

    def _arrived(self) -> list[tuple[Any, ...]]:
        buffer: bytearray = self.connection._reader._buffer
        data, at, rows = bytes(buffer), 0, []
        while at + 4 < len(data):
            size = data[at] | data[at + 1] << 8 | data[at + 2] << 16
            if size > _LONGEST or at + 4 + size > len(data) or data[at + 4] >= _EOF:
                break
            at += 4
            row: list[Any] = []
            for encoding, convert in self.converters:
                length, at = data[at], at + 1
                if length == _NULL:
                    row.append(None)
                    continue
                if length == _TWO_BYTES:
                    length, at = data[at] | data[at + 1] << 8, at + 2
                value, at = data[at : at + length], at + length
                text = value.decode(encoding) if encoding else value
                row.append(convert(text) if convert else text)
            rows.append(tuple(row))
        del buffer[:at]
        self.connection._next_seq_id = (self.connection._next_seq_id + len(rows)) % 256
        return rows


class RowReadingConnection(Connection):  # type: ignore[misc]
    async def opened(self) -> "RowReadingConnection":
        await self._connect()
        return self

    def abort(self) -> None:
        """Fails whatever waits on it. `close` would first wait to write to a frozen server."""
        if self._writer:
            self._writer.transport.abort()

    async def _read_query_result(self, unbuffered: bool = False) -> None:
        self._result = result = _Result(self)
        await result.read()
        self._affected_rows = result.affected_rows
        if result.server_status is not None:
            self.server_status = result.server_status
