"""Put the failures that a user can mend into one line, with the cause and the remedy."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager

from zslengine.core.errors import UserError, first_line
from zslengine.core.workspace import workspace

MORE_MEMORY = "Close other programs or use fewer processes and resume it, or train with a smaller batch or backbone."

# PyTorch raises plain RuntimeErrors for most of these, and this module must not import it.
_NO_GPU_MEMORY = re.compile(r"(CUDA|HIP|MPS).* out of memory|CU[A-Z]+_STATUS_ALLOC_FAILED|^Invalid buffer size: ")
_NO_MEMORY = re.compile(r"can't allocate memory|not enough memory|std::bad_alloc|Cannot allocate memory")
_NOT_FINITE = re.compile(
    r"linalg\.\w+: |Input .*contains (NaN|infinity)|contain infs or NaNs|Out of range float values", re.IGNORECASE
)


def explain(error: BaseException) -> str | None:
    """None for a failure that is a fault of the program."""
    text, number = str(error), getattr(error, "errno", None)
    if isinstance(error, UserError):
        return text
    if number in (errno.ENOSPC, errno.EDQUOT):
        cause = "The disk is full" if number == errno.ENOSPC else "Your disk quota is used up"
        return f"{cause}. Make room for {workspace()} (see `zsl cache`), and resume or start the job again."
    if number == errno.EFBIG:
        return "A file is larger than this system allows. Raise the limit (`ulimit -f`), and resume the job."
    if lacks_gpu_memory(error):
        return "The GPU ran out of memory. Resume on another --device, or train with a smaller batch or backbone."
    if isinstance(error, MemoryError) or _NO_MEMORY.search(text):
        return f"The job ran out of memory. {MORE_MEMORY}"
    if _NOT_FINITE.search(text) or type(error).__name__.endswith("LinAlgError"):
        return str(diverged(first_line(error).rstrip(".")))
    return f"{first_line(error)}. Mend that, and resume the job." if isinstance(error, OSError) else None


def lacks_gpu_memory(error: BaseException) -> bool:
    """Apple's GPU raises a plain RuntimeError, with other words if one tensor is too large by itself."""
    return type(error).__name__ == "OutOfMemoryError" or bool(_NO_GPU_MEMORY.search(str(error)))


@contextmanager
def explaining() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, UserError) or not (cause := explain(error)):
            raise
        raise UserError(cause) from error


def diverged(sign: str) -> UserError:
    return UserError(
        f"The training diverged ({sign}). Train again with a lower learning_rate, if the method has one, "
        "or with settings nearer the defaults."
    )
