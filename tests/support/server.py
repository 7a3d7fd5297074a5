import socket
import subprocess
from contextlib import contextmanager

from tests.support.commands import wait_until


@contextmanager
def serving(zsl_command, *arguments, env, cwd):
    """Run `zsl app` on a free port, and give its process and address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def is_up():
        assert server.poll() is None, "the app did not start"
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    command = [*zsl_command, "app", "--port", str(port), *map(str, arguments)]
    with subprocess.Popen(command, env=env | {"STREAMLIT_SERVER_HEADLESS": "true"}, cwd=cwd) as server:
        try:
            wait_until(is_up)
            yield server, f"http://127.0.0.1:{port}"
        finally:
            server.kill()
