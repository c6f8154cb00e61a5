"""Keeps the C library from handing each batch's memory back to the kernel.

The next batch would fault all of it in again, which took a fifth of the time of loading.
"""

import ctypes

# From glibc's malloc.h. 32 MiB is the highest threshold for mmap that it takes.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """For the whole process. Does nothing where the C library has no such setting."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_TRIM_THRESHOLD, 128 << 20)
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
