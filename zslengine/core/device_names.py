"""Devices as users name them. This imports no torch."""

import os
import re

from zslengine.core.errors import UserError

# `zsl app --device` sets it, and so reaches the server's models and the jobs that the app starts.
DEVICE_VARIABLE = "ZSL_DEVICE"


def check_device(name: str) -> str:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:(0|[1-9][0-9]?))?", name):
        raise UserError(f"{name!r} is not a device. Use auto, cpu, mps, cuda, or cuda:N for one GPU of several.")
    return name


def meant_device(name: str) -> str:
    """`auto` stands for the device that the environment names, if it names one."""
    try:
        return check_device(os.environ.get(DEVICE_VARIABLE) or name) if name == "auto" else name
    except UserError as error:
        raise UserError(f"{DEVICE_VARIABLE}: {error}") from error
