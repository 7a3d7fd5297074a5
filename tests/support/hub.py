"""An imitation of Hugging Face on loopback, which its real client talks to."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from huggingface_hub import constants

COMMIT = "c" * 40
ADDRESS = re.compile(r"(?:/api/models)?/([^/]+/[^/]+)(?:/(revision|tree|resolve)/([^/]+)/?(.*))?")


class Hub(BaseHTTPRequestHandler):
    """Answers as Hugging Face does, which shows a gated model's list of files but none of them."""

    def do_GET(self):
        hub = self.server
        hub.requests.append((self.command, self.path))
        name, view, revision, file = ADDRESS.fullmatch(urlsplit(self.path).path).groups()
        commit = hub.latest if revision in (None, "main") else revision
        files = hub.repositories.get(name) if commit == hub.latest else hub.earlier.get((name, commit))
        if hub.is_down:
            self.answer(503)
        elif name not in hub.repositories:
            self.answer(401, {"X-Error-Code": "RepoNotFound"})
        elif files is None:
            self.answer(404, {"X-Error-Code": "RevisionNotFound"})
        elif not file:
            tree = [{"type": "file", "path": file, "size": len(content), "oid": "0"} for file, content in files.items()]
            self.answer(200, body=json.dumps(tree if view == "tree" else {"id": name, "sha": commit}).encode())
        elif name == "lab/gated":
            self.answer(401, {"X-Error-Code": "GatedRepo"})
        else:
            tag = f'"{hashlib.sha256(files[file]).hexdigest()}"'
            self.answer(200, {"X-Repo-Commit": commit, "ETag": tag}, files[file])

    do_HEAD = do_GET

    def answer(self, status, headers=None, body=b""):
        self.send_response(status)
        for name, value in {**(headers or {}), "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def imitation_hub(repositories, cache, monkeypatch):
    """`repositories` has each model's files at its latest commit, and `server.earlier` those at others."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.repositories, server.earlier, server.latest = dict(repositories), {}, COMMIT
        server.requests, server.is_down = [], False
        address = f"http://127.0.0.1:{server.server_port}"
        for name, value in {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(cache),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "DOWNLOAD_CHUNK_SIZE": 10_000,
        }.items():
            monkeypatch.setattr(constants, name, value)
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


def downloaded(server):
    return {path.rpartition("/")[2] for method, path in server.requests if method == "GET" and "/resolve/" in path}
