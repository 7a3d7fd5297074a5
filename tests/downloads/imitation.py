"""A loopback server that answers as the archives' hosts and Wikipedia's API do, and archives to put on it."""

import hashlib
import io
import json
import tarfile
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

CONTACT = "operator@example.org"
HTML = {"Content-Type": "text/html; charset=utf-8"}


def too_many_requests(retry_after):
    return 429, HTML | {"Retry-After": retry_after}, b"<!DOCTYPE html><title>Wikimedia Error</title>"


def api_error(code, **headers):
    return 200, {"MediaWiki-API-Error": code, **headers}, json.dumps({"error": {"code": code}}).encode()


def tgz(members):
    """A member is its content, or a ready TarInfo."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, content in members.items():
            if isinstance(content, tarfile.TarInfo):
                content.name = name
                tar.addfile(content)
            else:
                member = tarfile.TarInfo(name)
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def xlsa17_zip(features=b"features", extra=None):
    members = {"xlsa17/data/CUB/res101.mat": features, "xlsa17/data/CUB/att_splits.mat": b"splits", **(extra or {})}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zipped:
        for name, content in members.items():
            zipped.writestr(name, content)
    return buffer.getvalue()


class Imitation(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.pages, self.redirects = {}, {}, {}
        self.script = []  # answers to give first; None stands for the ordinary one
        self.cuts = []  # after how many bytes the next files break off
        self.stall = None  # an event that a file waits for before it breaks off
        self.ranges = self.versions = True
        self.file_requests, self.api_requests = [], []

    def add_page(self, title, text=None, description="Species of bird", **properties):
        self.pages[title] = {
            "ns": 0,
            "title": title,
            "lastrevid": 1000 + len(self.pages),
            "extract": text or f"The {title} (Avis exempli) is a small songbird of the café.",
            "pageprops": {"wikibase-shortdesc": description, **properties},
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        if self.stall:
            self.stall.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        if self.server.script and (scripted := self.server.script.pop(0)):
            self.answer(*scripted)
        elif address.path == "/w/api.php":
            self.api(dict(parse_qsl(address.query)))
        elif address.path.startswith("/storage/"):
            self.file(self.server.files[address.path.removeprefix("/storage/")])
        elif address.path[1:] in self.server.files:
            self.answer(302, {"Location": f"/storage{address.path}?signature=1"}, b"")
        else:
            self.answer(404, HTML, b"<h1>Not found</h1>")

    def api(self, parameters):
        self.server.api_requests.append(parameters | {"agent": self.headers["User-Agent"], "at": time.monotonic()})
        asked = parameters["titles"]
        title = self.server.redirects.get(asked, asked) if parameters.get("redirects") else asked
        if title.startswith("fr:"):
            query = {"interwiki": [{"title": title, "iw": "fr"}]}
        elif set(title) & set("<>[]{}"):
            query = {"pages": [{"title": title, "invalid": True, "invalidreason": "Invalid characters"}]}
        else:
            query = {"pages": [self.server.pages.get(title, {"ns": 0, "title": title, "missing": True})]}
        self.answer(200, {"Content-Type": "application/json"}, json.dumps({"query": query}).encode())

    def file(self, content):
        self.server.file_requests.append(dict(self.headers))
        tag = f'"{hashlib.sha256(content).hexdigest()}"'
        status, headers = 200, {"ETag": tag} if self.server.versions else {}
        if self.server.ranges and "Range" in self.headers and self.headers.get("If-Range", tag) == tag:
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            if start >= len(content):
                self.answer(416, {"Content-Range": f"bytes */{len(content)}"}, b"")
                return
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
            status, content = 206, content[start:]
        self.answer(status, headers, content, cut=self.server.cuts.pop(0) if self.server.cuts else None)

    def answer(self, status, headers, body, cut=None):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:cut])
        if cut and self.server.stall:
            self.server.stall.wait(60)

    def log_message(self, *_):
        pass
