import socket
import subprocess
from contextlib import contextmanager

from tests.support.commands import wait_until


def free_port():
    with socket.socket() as probe:  # it does not listen, so it cannot be taken for the server
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(server, port):
    def is_up():
        assert server.poll() is None, "the server did not start"
        with socket.socket() as client:
            # A client that is given that very port connects to itself.
            return client.connect_ex(("127.0.0.1", port)) == 0 and client.getsockname()[1] != port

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
