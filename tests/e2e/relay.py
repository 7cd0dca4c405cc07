"""A relay on loopback. It notes each record and can alter the handshake."""

import contextlib
import itertools
import random
import socket
import threading
import time
from dataclasses import dataclass

from programs import PATIENCE, connect

CHANGE_CIPHER_SPEC, ALERT, HANDSHAKE, APPLICATION_DATA = 20, 21, 22, 23
CERTIFICATE, SERVER_KEY_EXCHANGE, CLIENT_KEY_EXCHANGE = 11, 12, 16
HEADER = 5
FATAL = 2
BAD_RECORD_MAC, BAD_CERTIFICATE, CERTIFICATE_REQUIRED = 20, 42, 116
ILLEGAL_PARAMETER, UNKNOWN_CA, ACCESS_DENIED, DECODE_ERROR = 47, 48, 49, 50
CERTIFICATE_REVOKED, CERTIFICATE_EXPIRED, CERTIFICATE_UNKNOWN = 44, 45, 46


@dataclass
class Record:
    sender: str
    kind: int
    payload: bytes
    encrypted: bool
    read_number: int  # records with the same number came in one read


def cutting_sender(sink, seed):
    """Sends pieces of 1 to 2,048 bytes, each a segment of its own. Short ones are the likeliest."""
    generator = random.Random(seed)
    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def send(data):
        while data:
            size = round(2 ** generator.uniform(0, 11))
            sink.sendall(data[:size])
            data = data[size:]
            time.sleep(1e-5)  # lets the receiver run, or its socket would join the pieces again

    return send


class Relay:
    """`edit(sender, message_type, body)` returns the body to forward for each cleartext handshake
    message. `drop(record)` chooses records to withhold. With a `cut_seed` it sends in random short
    pieces. Of several `connections`, in turn, it keeps the last one's records. Leaving the `with`
    block waits until both ends have hung up."""

    def __init__(self, server_address, edit=None, drop=None, cut_seed=None, connections=1):
        self.records, self._connections = [], connections
        self.edits = 0
        self._edit, self._drop, self._cut_seed = edit, drop, cut_seed
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(PATIENCE)
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._thread = threading.Thread(target=self._serve, args=(server_address,), daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._thread.join(PATIENCE)
        assert not self._thread.is_alive()

    def send_to_server(self, data):
        self._server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._server.sendall(data)

    def flights(self):
        """The handshake's records, grouped into runs from one sender."""
        handshake = (r for r in self.records if r.kind in (HANDSHAKE, CHANGE_CIPHER_SPEC))
        return [list(run) for _, run in itertools.groupby(handshake, lambda r: r.sender)]

    def flight_bytes(self):
        return [sum(HEADER + len(r.payload) for r in flight) for flight in self.flights()]

    def fatal_alerts(self):
        """(sender, description) for each alert; the description of an encrypted one is None."""
        return [
            (r.sender, None if r.encrypted else r.payload[1])
            for r in self.records
            if r.kind == ALERT and (r.encrypted or r.payload[0] == FATAL)
        ]

    def _serve(self, server_address):
        with self._listener:
            for _ in range(self._connections):
                with self._listener.accept()[0] as client, connect(server_address) as server:
                    self.records.clear()
                    self._server = server
                    upstream = threading.Thread(target=self._pump, args=("client", client, server))
                    upstream.start()
                    self._pump("server", server, client)
                    upstream.join()

    def _pump(self, sender, source, sink):
        pending, encrypted = b"", False
        send = sink.sendall if self._cut_seed is None else cutting_sender(sink, self._cut_seed)
        with contextlib.suppress(ConnectionError):
            for read_number, chunk in enumerate(iter(lambda: source.recv(1 << 20), b"")):
                pending += chunk
                out = b""
                while len(pending) >= (end := HEADER + int.from_bytes(pending[3:HEADER])):
                    record = Record(sender, pending[0], pending[HEADER:end], encrypted, read_number)
                    self.records.append(record)
                    if not (self._drop and self._drop(record)):
                        payload = self._edited(record)
                        out += pending[:3] + len(payload).to_bytes(2) + payload
                    encrypted |= record.kind == CHANGE_CIPHER_SPEC
                    pending = pending[end:]
                send(out)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    def _edited(self, record):
        """Mbed TLS puts each handshake message in a record of its own."""
        if not self._edit or record.kind != HANDSHAKE or record.encrypted:
            return record.payload
        message_type, original = record.payload[0], record.payload[4:]
        body = self._edit(record.sender, message_type, original)
        self.edits += body != original
        return bytes([message_type]) + len(body).to_bytes(3) + body


# The programs refuse to start with another's certificate, so the relay puts it in for them.
def presenting(victim, instead_of):
    def edit(_sender, _message_type, body):
        if instead_of.digest in body:
            return body.replace(instead_of.digest, victim.digest)
        return body.replace(victim.digest, instead_of.digest)

    return edit
