"""Loopback ports for servers that can only be told a number."""

import atexit
import contextlib
import random
import socket

# Below the range that the system hands out, so nothing gets one by chance before its server binds.
_PORTS = range(20_000, 30_000)


def free_ports(count):
    return [free_port() for _ in range(count)]


def free_port():
    """A TCP port that no other process of the tests is given while this one lives."""
    for _ in range(1000):
        address = ("127.0.0.1", random.SystemRandom().choice(_PORTS))
        # The UDP port of the same number stands for it.
        with contextlib.suppress(OSError), contextlib.ExitStack() as unless_free:
            token = unless_free.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            token.bind(address)
            socket.create_server(address).close()
            atexit.register(unless_free.pop_all().close)
            return address[1]
    raise OSError("no port is free on loopback")
