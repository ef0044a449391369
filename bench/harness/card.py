"""Which GPU the rows run on."""

import ctypes
import re


def short_name(name: str) -> str:
    """'NVIDIA H100 80GB HBM3' gives 'h100', and 'NVIDIA H100 PCIe' gives 'h100-pcie'."""
    parts = re.findall(r"[a-z0-9]+", name.lower())
    return "-".join(w for w in parts if not re.fullmatch(r"nvidia|geforce|tesla|\d+gb|hbm.*", w))


def find_card() -> str | None:
    """Asks the real driver, because swath's may be the emulator."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    name = ctypes.create_string_buffer(256)
    if driver.cuInit(0) or driver.cuDeviceGetName(name, len(name), 0):
        return None
    return short_name(name.value.decode())
