"""nginx on loopback, with TLS and the `location` block that docs/share.md gives."""

import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.needs import require
from tests.support.server import free_port, wait_for_port

MANUAL = Path(__file__).parents[2] / "docs/share.md"
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off; {temporary}
    server {{
        listen 127.0.0.1:{port} ssl; ssl_certificate own.pem; ssl_certificate_key own.key;
        client_max_body_size 51m;
        {location}
    }}
}}
"""


@contextmanager
def proxying(folder, prefix, target):
    """Gives its port."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    require(nginx and shutil.which("openssl"), "needs nginx and openssl")
    certify = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=localhost -keyout own.key -out own.pem"
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    location = re.search(r"location / \{.*?\}", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[0]
    location = location.replace("location /", f"location {prefix}/").replace("http://127.0.0.1:8501", target)
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    port = free_port()
    (folder / "nginx.conf").write_text(CONFIGURATION.format(port=port, location=location, temporary=temporary))
    with subprocess.Popen([nginx, "-e", "stderr", "-p", folder, "-c", "nginx.conf"]) as proxy:
        try:
            wait_for_port(proxy, port)
            yield port
        finally:
            proxy.kill()
