"""A loopback server that answers as Wikimedia Commons does, with the sample birds on it."""

import csv
import json
from urllib.parse import quote, unquote

from tests.downloads.imitation import Handler, Imitation


class Commons(Imitation):
    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = CommonsHandler

    def add_photo(self, file, content, artist, licence):
        """`artist` is HTML."""
        path = f"thumb/960px-{quote(file.replace(' ', '_'))}"
        self.files[path] = content
        credit = {"Artist": artist, "LicenseShortName": licence}
        metadata = {key: {"value": value, "source": "commons-desc-page"} for key, value in credit.items() if value}
        info = {"thumburl": f"{self.url}/{path}", "thumbwidth": 960, "extmetadata": metadata}
        self.pages[f"File:{file}"] = {"ns": 6, "title": f"File:{file}", "imageinfo": [info]}

    def add_folder(self, folder):
        """Photos with a credits.csv."""
        for row in csv.DictReader((folder / "credits.csv").read_text(encoding="utf-8").splitlines()):
            file = unquote(row["source_url"].partition("File:")[2]).replace("_", " ")
            artist = f'<a href="//commons.wikimedia.org/wiki/User:Someone">{row["photographer"]}</a>'
            self.add_photo(file, (folder / row["file"]).read_bytes(), artist, row["licence"])


class CommonsHandler(Handler):
    def api(self, parameters):
        self.server.api_requests.append(parameters | {"agent": self.headers["User-Agent"]})
        titles = parameters["titles"].split("|")
        pages = [self.server.pages.get(title, {"ns": 6, "title": title, "missing": True}) for title in titles]
        self.answer(200, {"Content-Type": "application/json"}, json.dumps({"query": {"pages": pages}}).encode())
