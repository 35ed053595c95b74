"""Peak memory, as Linux counts it. Unlike `ru_maxrss`, it does not start at the parent's."""

from pathlib import Path


def peak_bytes():
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
