"""The arithmetic and the delay line behind the benchmarks, against known answers."""

import socket
import threading
import time

import pytest
from bench import link, stats, wire
from programs import PATIENCE


def test_spread():
    assert stats.spread(range(200, 0, -1)) == {"mean": 100.5, "median": 101, "p99": 199}


def test_margin_is_two_standard_errors():
    assert stats.margin([1, 3]) == pytest.approx(2)
    assert stats.margin([1]) is None


def test_noise_that_meets_both_rows_cancels_in_their_ratio():
    assert stats.ratio_margin([2, 20, 6], [1, 10, 3]) == 0
    assert stats.ratio_margin([1, 3], [2, 2]) == pytest.approx(1)


def test_messages_may_share_records_and_span_them():
    def record(kind, body):
        return bytes([kind, 3, 3]) + len(body).to_bytes(2) + body

    messages = bytes([2, 0, 0, 1, 0]) + bytes([11, 0, 0, 6]) + bytes(6)
    sent = record(22, messages[:7]) + record(22, messages[7:])
    sent += record(20, b"\1") + record(22, bytes(40))
    assert wire.message_sizes(sent) == {
        "server_hello": 5,
        "certificate": 10,
        "record_headers": 20,
        "change_cipher_spec": 1,
        "encrypted": 40,
    }


@pytest.mark.parametrize(("loss", "least", "most"), [(0, 1000, 1000), (0.25, 650, 850)])
def test_line_delays_keeps_order_and_loses_its_share(loss, least, most):
    """The bounds are seven standard deviations out."""
    delay, last = 0.05, b"last"
    sender, source = socket.socketpair(type=socket.SOCK_SEQPACKET)
    sink, receiver = socket.socketpair(type=socket.SOCK_SEQPACKET)
    stop = threading.Event()

    def send():
        for number in range(1000):
            sender.send(number.to_bytes(2))
        for _ in range(40):  # One of these arrives.
            sender.send(last)

    line = threading.Thread(
        target=link.carry, args=(source.fileno(), sink.fileno(), delay, loss, stop)
    )
    feeder = threading.Thread(target=send)
    with sender, source, sink, receiver:
        receiver.settimeout(PATIENCE)
        start = time.monotonic()
        line.start()
        feeder.start()
        try:
            arrived = [receiver.recv(8)]
            first_took = time.monotonic() - start
            arrived += iter(lambda: receiver.recv(8), last)
        finally:
            feeder.join()
            stop.set()
            line.join()
    assert first_took >= delay
    assert arrived == sorted(set(arrived)) and least <= len(arrived) <= most
