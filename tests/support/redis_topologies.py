"""A Sentinel group, a Cluster, and a link that can be cut: all real, and all on loopback."""

import socket
import threading
from contextlib import ExitStack, contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

from tests.support.needs import free_port, wait_for
from tests.support.redis_server import RedisServer


@contextmanager
def sentinel_group(folder, *options):
    """Yield the URL and the master of a master, a replica and three sentinels."""
    options = (*options, "repl-diskless-sync-delay 0")
    with ExitStack() as servers:
        master = servers.enter_context(RedisServer(folder / "master", *options))
        follow = f"replicaof 127.0.0.1 {master.port}"
        replica = servers.enter_context(RedisServer(folder / "replica", *options, follow))
        wait_for(lambda: replica.client.info("replication")["master_link_status"] == "up")
        watch = (
            f"sentinel monitor site 127.0.0.1 {master.port} 2",
            "sentinel down-after-milliseconds site 1000",
            "sentinel failover-timeout site 3000",
        )
        sentinels = [
            servers.enter_context(RedisServer(folder / f"sentinel-{n}", *watch, sentinel=True))
            for n in range(3)
        ]

        def informed(sentinel):
            state = sentinel.client.sentinel_master("site")
            return state["num-other-sentinels"] == 2 and state["num-slaves"] == 1

        wait_for(lambda: all(map(informed, sentinels)))
        hosts = ",".join(f"127.0.0.1:{sentinel.port}" for sentinel in sentinels)
        yield f"redis+sentinel://{hosts}/site", master


@contextmanager
def cluster(folder, *options):
    """Yield the URL of three masters, and the one that holds the default prefix's slot."""
    share = REDIS_CLUSTER_HASH_SLOTS // 3 + 1
    with ExitStack() as servers:
        nodes = []
        for n in range(3):
            gossip_port = free_port()
            own = ("cluster-enabled yes", f"cluster-port {gossip_port}")
            node = servers.enter_context(RedisServer(folder / f"node-{n}", *options, *own))
            last_slot = min((n + 1) * share, REDIS_CLUSTER_HASH_SLOTS) - 1
            node.client.execute_command("CLUSTER ADDSLOTSRANGE", n * share, last_slot)
            for other in nodes:
                other.client.execute_command("CLUSTER MEET", "127.0.0.1", node.port, gossip_port)
            nodes.append(node)
        wait_for(lambda: all(n.client.cluster("INFO")["cluster_state"] == "ok" for n in nodes))
        hosts = ",".join(f"127.0.0.1:{node.port}" for node in nodes)
        yield f"redis+cluster://{hosts}", nodes[key_slot(b"gaitstream") // share]


class Link(ThreadingTCPServer):
    """Passes bytes to and from a server. While cut it holds them, and delivers them late."""

    daemon_threads = True

    def __init__(self, server):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.far_port = server.port
        self.url = f"redis://127.0.0.1:{self.server_address[1]}"
        self.whole = threading.Event()
        self.whole.set()
        self.lose_next_reply = False
        self.cut_after = None
        """Bytes that cut the link once a reply has carried them."""
        self.severed = False

    def sever(self):
        """Lose what is held."""
        self.severed = True

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.whole.set()
        self.shutdown()
        self.server_close()


class _Relay(BaseRequestHandler):
    def handle(self):
        with (
            suppress(OSError),
            socket.create_connection(("127.0.0.1", self.server.far_port)) as far,
        ):
            threading.Thread(target=self._carry, args=(far, self.request), daemon=True).start()
            self._carry(self.request, far)

    def _carry(self, source, sink):
        link = self.server
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            while data := source.recv(1 << 16):
                link.whole.wait()
                if link.severed:
                    break
                if sink is self.request and link.cut_after and link.cut_after in data:
                    link.whole.clear()
                if sink is self.request and link.lose_next_reply:
                    link.lose_next_reply = False
                    break
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_WR)
