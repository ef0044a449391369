"""How users name devices and streams."""

import re
from typing import Any, NoReturn

from swath._core import ANY_DEVICE, CPU, SOME_GPU, gpu_count


def device_name(device: int) -> str:
    return {CPU: "cpu", SOME_GPU: "cuda"}.get(device) or f"cuda:{device}"


def parse_device(device: Any) -> int:
    if device is None:
        return ANY_DEVICE
    match = re.fullmatch(r"cpu|cuda(?::(\d{1,4}))?", str(device))
    if not match:
        raise ValueError(f"argument 'device': expected 'cpu', 'cuda' or 'cuda:1', got {device!r}")
    return CPU if match[0] == "cpu" else int(match[1] or SOME_GPU)


def parse_stream(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        version, handle = stream.__cuda_stream__()
        if version != 0:
            raise TypeError(f"argument 'stream': swath reads __cuda_stream__ 0, got {version!r}")
    else:
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int) or isinstance(handle, bool) or not 0 <= handle < 1 << 64:
        raise TypeError(
            "argument 'stream': expected a CuPy or PyTorch stream, an object with __cuda_stream__, "
            f"or a stream's handle, got {stream!r}"
        )
    return handle


def parse_options(stream: Any, device: Any) -> tuple[int, int]:
    ordinal = parse_device(device)
    if stream is not None and ordinal == CPU:
        raise ValueError("argument 'stream' is for GPUs, but argument 'device' is 'cpu'")
    return 0 if stream is None else parse_stream(stream), ordinal


def refuse_mix(argument: str, found: int, expected: int) -> NoReturn:
    what = argument if " " in argument else f"argument '{argument}'"
    raise ValueError(
        f"{what} is on {device_name(found)}, but the call runs on {device_name(expected)}. "
        f"Data is never moved silently: use sw.asarray(array, device='{device_name(expected)}')."
    )


def chosen_device(device: Any) -> int:
    """The device for a new array: by default the first GPU, if there is one."""
    if device is None:
        return 0 if gpu_count() else CPU
    ordinal = parse_device(device)
    return 0 if ordinal == SOME_GPU else ordinal
