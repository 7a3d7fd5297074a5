"""Who can reach the app, by which names, and what they may do there."""

import ipaddress
import re
import socket
from collections.abc import Sequence
from dataclasses import dataclass

import psutil

from zslengine.core.errors import UserError

EVERY_ADDRESS = ("0.0.0.0", "::")


@dataclass(frozen=True)
class Audience:
    address: str
    public_names: tuple[str, ...]
    is_shared: bool  # others than this machine's users can reach it
    visitors: bool

    @classmethod
    def of(cls, host: str, public_names: Sequence[str], visitors: bool | None) -> "Audience":
        """Unless `visitors` says otherwise, an app that others can reach is view-and-upload only."""
        if not _is_loopback(host) and host.lower() not in (*EVERY_ADDRESS, *names_of_this_machine()):
            raise UserError(f"{host} is not an address of this machine. Give one that is, or 0.0.0.0 for all of them.")
        for name in public_names:
            if not re.fullmatch(r"[\w-]+(\.[\w-]+)*(:\d+)?", name, re.ASCII):
                raise UserError(f"{name} is not a host name. Give the name alone, such as birds.example.org.")
        is_shared = bool(public_names) or not _is_loopback(host)
        names = tuple(name.lower().partition(":")[0] for name in public_names)  # a name holds on every port
        return cls(host, names, is_shared, is_shared if visitors is None else visitors)

    @property
    def own_name(self) -> str:
        return "localhost" if self.address in EVERY_ADDRESS else self.address

    @property
    def host_names(self) -> list[str]:
        """What a browser may have in its address bar."""
        own = [] if _is_loopback(self.address) else names_of_this_machine()
        return list(dict.fromkeys([self.own_name, "localhost", "127.0.0.1", *own, *self.public_names]))

    @property
    def notice(self) -> str | None:
        if self.visitors:
            return "Everyone, you included, can only view and upload. --full-access allows more."
        if self.is_shared:
            return "Anyone who reaches the app can start jobs and name this machine's folders. Keep it behind a login."
        return None


def names_of_this_machine() -> list[str]:
    """Its host name and addresses, found without asking the network."""
    name = socket.gethostname().lower()
    short = name.partition(".")[0]
    addresses = [
        link.address.partition("%")[0]
        for links in psutil.net_if_addrs().values()
        for link in links
        if link.family in (socket.AF_INET, socket.AF_INET6)
    ]
    return [name, short, f"{short}.local", *addresses]


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
