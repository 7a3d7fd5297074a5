"""The choice of mode, tested without listening anywhere."""

import os

import pytest

from zslengine.cli import audience, serve
from zslengine.cli.audience import Audience
from zslengine.core.errors import UserError

OWN_NAMES = ["laptop", "laptop.local", "192.0.2.7"]


@pytest.fixture(autouse=True)
def this_machine(monkeypatch):
    monkeypatch.setattr(audience, "names_of_this_machine", lambda: OWN_NAMES)


@pytest.fixture
def launched(monkeypatch):
    """What `zsl app` would hand over to Streamlit."""

    def launched(**options):
        calls = []
        monkeypatch.setattr(os, "environ", os.environ.copy())
        monkeypatch.setattr("streamlit.web.cli.main.main", lambda command, **_: calls.append((command, os.environ)))
        serve.serve(**options)
        return calls[0]

    return launched


@pytest.mark.parametrize(
    ("options", "visitors"),
    [
        ({}, False),
        ({"host": "localhost"}, False),
        ({"host": "::1"}, False),
        ({"visitors": True}, True),
        ({"public_name": ["birds.example.org"]}, True),
        ({"host": "0.0.0.0"}, True),
        ({"host": "::"}, True),
        ({"host": "192.0.2.7"}, True),
        ({"host": "laptop.local"}, True),
        ({"host": "0.0.0.0", "visitors": False}, False),
    ],
)
def test_an_app_that_others_reach_is_for_visitors_unless_the_owner_allows_more(
    launched, monkeypatch, options, visitors
):
    monkeypatch.setenv("ZSL_VISITORS", "" if visitors else "1")
    assert bool(launched(**options)[1]["ZSL_VISITORS"]) == visitors


def test_only_known_names_pass_the_host_check(launched):
    def allowed(**options):
        return {flag.partition("=")[2] for flag in launched(**options)[0] if flag.startswith("--server.allowedHosts")}

    local = {"localhost", "127.0.0.1"}
    assert allowed() == local
    assert allowed(public_name=["Birds.example.org"]) == {*local, "birds.example.org"}
    assert allowed(host="0.0.0.0") == {*local, *OWN_NAMES}


def test_full_access_for_others_comes_with_a_warning(launched, capsys):
    launched()
    assert capsys.readouterr().err == ""
    launched(host="0.0.0.0", visitors=False)
    assert "behind a login" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("host", "name", "cause"),
    [
        ("192.0.2.8", "a.example.org", "not an address of this machine"),
        ("", "a.example.org", "not an address of this machine"),
        ("127.0.0.1", "https://a.example.org", "not a host name"),
        ("127.0.0.1", "*", "not a host name"),
    ],
)
def test_a_wrong_address_or_name_is_refused(host, name, cause):
    with pytest.raises(UserError, match=cause):
        Audience.of(host, [name], None)


def test_the_device_reaches_the_server_and_one_that_is_not_here_is_refused_first(launched, monkeypatch):
    monkeypatch.delenv("ZSL_DEVICE", raising=False)
    assert launched()[1]["ZSL_DEVICE"] == "auto"
    assert launched(device="cpu")[1]["ZSL_DEVICE"] == "cpu"
    with pytest.raises(UserError, match="finds no cuda:99 device"):
        launched(device="cuda:99")
