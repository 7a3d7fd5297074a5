"""`zsl app`."""

import ipaddress
import os
import sys
from typing import Annotated

import typer

from zslengine.cli.options import Data
from zslengine.core.errors import UserError
from zslengine.core.workspace import bundled
from zslengine.runs.sources import remember_source

DEFAULT_PORT = 8501


def serve(
    data: Data = None,
    host: Annotated[str, typer.Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=65535, help=f"[first free from {DEFAULT_PORT}]")
    ] = None,
) -> None:
    """Open the workbench in a browser."""
    from zslengine.data.formats import read_dataset

    if data:
        remember_source("data", read_dataset(data).folder)
    address = _loopback_address(host)
    # -P keeps files in the user's current folder from shadowing our imports.
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(bundled("app") / "main.py")]
    os.execv(sys.executable, command + streamlit_flags(address, port))


def streamlit_flags(address: str, port: int | None) -> list[str]:
    """Flags outrank any Streamlit configuration in the user's folders."""
    from zslengine.data.photos import MAX_MEGABYTES

    options = {
        "server.address": address,
        "browser.serverAddress": address,  # otherwise Streamlit asks an outside service for this machine's
        "browser.gatherUsageStats": "false",
        "server.showEmailPrompt": "false",
        "server.enableCORS": "true",
        "server.enableXsrfProtection": "true",
        "server.maxUploadSize": MAX_MEGABYTES,
        "server.fileWatcherType": "none",
        "client.showErrorDetails": "none",
        "client.toolbarMode": "viewer",
        "runner.magicEnabled": "false",
        "theme.base": bundled("assets") / "theme.toml",
    }
    if port:
        options["server.port"] = port
    flags = [f"--{option}={value}" for option, value in options.items()]
    # Checking the Host header keeps other web sites from reaching the app by DNS rebinding.
    return flags + [f"--server.allowedHosts={name}" for name in dict.fromkeys([address, "localhost", "127.0.0.1"])]


def _loopback_address(host: str) -> str:
    try:
        is_loopback = host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_loopback = False
    if not is_loopback:
        raise UserError(
            f"{host} is not a loopback address, and the app lets its viewers start jobs and name folders. "
            "To reach it from another machine, forward the port: ssh -L 8501:127.0.0.1:8501 HOST"
        )
    return host
