"""Take a machine's paths out of text that others will read."""

import re

HIDDEN = "(a private path)"

# A path starts a word, unlike the slashes of a web address, a model's name or "and/or".
_START = r"""(?<![^\s'"`(\[=,])(?:~[\w.-]*/|\.{1,2}/|/(?=[^\s/])|[A-Za-z]:[\\/]|\\\\(?=\w))"""
# A folder's name may hold spaces, so the path goes on while another slash follows within a few words.
_REST = r"""[^\s,;]*(?:(?: [^\s,;/\\]+){1,4}[/\\][^\s,;]*)*"""
_PATH = re.compile(_START + _REST + r"""(?<![.:'"`)\]])""")


def has_path(text: str) -> bool:
    return bool(_PATH.search(text))


def without_paths(text: str) -> str:
    return _PATH.sub(HIDDEN, text)
