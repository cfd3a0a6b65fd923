"""A stand-in for llama.cpp's RPC worker, which the build that the tests run lacks.

It answers as `rpc_serve_client` of build 11434 does, one client at a time, and can fail as a real one can.
Run as a program, it takes the real one's options and prints what that prints.
"""

import argparse
import contextlib
import socket
import struct
import sys
import threading
from pathlib import Path

MEMORY, HELLO, COUNT = 11, 14, 15


class FakeWorker:
    """`devices` are total and free MiB. `fault` strikes at the question about memory: "lost", "mute" or "garbled"."""

    def __init__(self, *devices, version=(7, 0, 0), fault=None, port=0):
        self.devices, self.version, self.fault = devices or [(12288, 11988)], version, fault
        self.listener = socket.create_server(("127.0.0.1", port))
        self.address = self.listener.getsockname()
        self.endpoint = f"127.0.0.1:{self.address[1]}"
        self.clients = []  # the commands that each has sent
        self.idle = threading.Event()  # cleared, it is busy with a client on another PC
        self.idle.set()
        self.waiting = False  # a client has come while it is busy

    def __enter__(self):
        threading.Thread(target=self.serve, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.idle.set()
        with contextlib.suppress(OSError):
            self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def serve(self, say=lambda _: None):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                self.waiting = not self.idle.is_set()
                self.idle.wait()
                self.clients.append([])
                say("Accepted client connection")
                with client, client.makefile("rb") as stream, contextlib.suppress(OSError, struct.error):
                    self._talk(client, stream)
                say("Client connection closed")

    def _talk(self, client, stream):
        capabilities = 24 if self.version[0] >= 4 else 0
        while True:
            command, size = struct.unpack("<BQ", stream.read(9))
            request = stream.read(size)
            self.clients[-1].append(command)
            if command == HELLO and size == capabilities:
                reply = bytes(self.version) + bytes(capabilities and capabilities + 1)
            elif command == COUNT:
                reply = struct.pack("<I", len(self.devices))
            elif command == MEMORY:
                total, free = self.devices[struct.unpack("<I", request)[0]]
                reply = struct.pack("<QQ", free * 2**20, total * 2**20)
            else:
                return
            fault = self.fault if command == MEMORY else None
            message = struct.pack("<Q", 2**60 if fault == "garbled" else len(reply)) + reply
            client.sendall(message[:12] if fault in ("lost", "mute") else message)
            if fault == "lost":
                return


def build_with_worker(folder, server):
    """A folder like a release's, with the real llama-server and this stand-in. Gives its llama-server."""
    folder.mkdir()
    (folder / "llama-server").symlink_to(server)
    (folder / "ggml-rpc-server").write_text(f"#!{sys.executable}\n{Path(__file__).read_text()}")
    (folder / "ggml-rpc-server").chmod(0o755)
    return folder / "llama-server"


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("-H", choices=["127.0.0.1"])
    parser.add_argument("-p", type=int)
    parser.add_argument("-d", choices=["CPU", "CUDA0", "Vulkan1"])
    parser.add_argument("-c", action="store_true")
    args = parser.parse_args()
    print(f"Starting RPC server v7.0.0\n  local cache    : {'on' if args.c else 'n/a'}\nDevices:")
    print(f"  {args.d or 'CUDA0'}: NVIDIA GeForce RTX 3060 (12288 MiB, 11988 MiB free)")
    FakeWorker(port=args.p).serve(lambda line: print(line, flush=True))
