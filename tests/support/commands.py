import json
import subprocess
import sys
import time

ZSL = [sys.executable, "-m", "zslengine"]


def zsl(*arguments, **options):
    return subprocess.run([*ZSL, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def zsl_json(*arguments):
    result = zsl(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
