import socket
import subprocess
from contextlib import contextmanager, suppress

from tests.support.commands import wait_until


def free_port():
    with socket.socket() as probe:  # it does not listen, so it cannot be taken for the server
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(server, port):
    def is_up():
        assert server.poll() is None, "the server did not start"
        # A port may accept a connection before the server has it, so wait for an answer.
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=30) as client:
            client.sendall(b"GET /_stcore/health HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
            return client.recv(4) == b"HTTP"
        return False

    wait_until(is_up)


@contextmanager
def serving(zsl_command, *arguments, env, cwd):
    """Run `zsl app` on a free port, and give its process and address."""
    port = free_port()
    command = [*zsl_command, "app", "--port", str(port), *map(str, arguments)]
    with subprocess.Popen(command, env=env | {"STREAMLIT_SERVER_HEADLESS": "true"}, cwd=cwd) as server:
        try:
            wait_for_port(server, port)
            yield server, f"http://127.0.0.1:{port}"
        finally:
            server.kill()
