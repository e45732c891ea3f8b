"""fakeredis on a loopback port, for machines with no Redis installed.

fakeredis's own TCP front end has no password check before a command, and takes quadratic time
over a large value such as a model. This one passes it whole commands.
"""

import secrets
import threading
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from typing import Any, Self

import redis
from fakeredis import FakeRedisConnection, FakeServer

MAX_LOGIN_BYTES = 256
"""All that is read from a client before it has given the password."""
SHUTDOWN_POLL_S = 0.1


class MemoryServer(ThreadingTCPServer):
    """Serves from a thread while it is entered. `url` holds its random password."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Client)
        self.data = FakeServer(version=(7,))
        self.password = secrets.token_hex(16)
        self.url = f"redis://:{self.password}@127.0.0.1:{self.server_address[1]}"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(SHUTDOWN_POLL_S,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Client(StreamRequestHandler):
    server: MemoryServer
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError, ValueError):  # The client has gone, or does not speak RESP.
            if self._log_in():
                self._serve()

    def _log_in(self) -> bool:
        lines = b"*2\r\n$4\r\nAUTH\r\n$32\r\n%s\r\n" % self.server.password.encode()
        given = b"".join(self.rfile.readline(MAX_LOGIN_BYTES) for _ in range(3))
        if lines.startswith(given):
            given += b"".join(self.rfile.readline(MAX_LOGIN_BYTES) for _ in range(2))
        welcome = secrets.compare_digest(given, lines)
        self.wfile.write(b"+OK\r\n" if welcome else b"-NOAUTH Authentication required.\r\n")
        return welcome

    def _serve(self) -> None:
        fake: Any = FakeRedisConnection(server=self.server.data, protocol=2, socket_timeout=None)
        fake.connect()
        # Replies have a thread of their own, since a subscriber gets them without asking.
        threading.Thread(target=self._reply, args=(fake,), daemon=True).start()
        try:
            while line := self.rfile.readline():
                fake.send_command(*(self._argument() for _ in range(int(line[1:]))))
        finally:
            fake.disconnect()

    def _argument(self) -> bytes:
        size = int(self.rfile.readline()[1:])
        data = self.rfile.read(size + 2)
        if len(data) < size + 2:
            raise ConnectionResetError
        return data[:size]

    def _reply(self, fake: Any) -> None:
        # Closing the fake connection under this thread raises any of these.
        with suppress(OSError, ValueError, AttributeError, redis.ConnectionError):
            while True:
                try:
                    reply = fake.read_response(disable_decoding=True)
                except redis.ResponseError as error:
                    reply = error
                self.wfile.write(_encode(reply))


def _encode(reply: Any) -> bytes:
    r"""Return a reply in RESP2.

    >>> _encode([1, None, b"ok"])
    b'*3\r\n:1\r\n$-1\r\n$2\r\nok\r\n'
    """
    if reply is None:
        return b"$-1\r\n"
    if isinstance(reply, int):
        return b":%d\r\n" % reply
    if isinstance(reply, list):
        return b"*%d\r\n%s" % (len(reply), b"".join(map(_encode, reply)))
    if isinstance(reply, Exception):
        code, text = getattr(reply, "status_code", None) or "ERR", " ".join(str(reply).split())
        return f"-{code} {text}\r\n".encode()
    return b"$%d\r\n%s\r\n" % (len(reply), reply)
