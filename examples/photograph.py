"""Finds a photograph's greenest pixel and running brightness, on the GPU if there is one."""

import argparse
import statistics
import sys
import time
from functools import partial

import numpy as np
from PIL import Image, ImageOps

import swath as sw


@sw.struct
class Rgb:
    r: np.uint8
    g: np.uint8
    b: np.uint8


def greenness(pixel):
    return 2 * pixel.g - pixel.r - pixel.b


def greener(x, y):
    return x if greenness(x) >= greenness(y) else y


def brightness(pixel):
    return np.uint8((299 * pixel.r + 587 * pixel.g + 114 * pixel.b + 500) // 1000)


def load_rgb(path):
    """A (height, width, 3) array of uint8, upright as a viewer shows it and without alpha."""
    with Image.open(path) as stored:
        image = ImageOps.exif_transpose(stored)
    if image.mode == "F":
        raise ValueError("floating-point samples have no fixed white; save it with 8 or 16 bits")
    if image.mode.startswith("I"):
        # Pillow's own conversion would clip 16-bit grey at 255 instead of scaling it.
        samples = np.asarray(image)
        if samples.min() < 0 or samples.max() > 0xFFFF:
            raise ValueError("its samples do not fit in 16 bits; save it with 8 or 16")
        image = Image.fromarray((samples >> 8).astype(np.uint8))
    return np.asarray(image.convert("RGBA").convert("RGB"))


def timed(name, call, megapixels):
    """Prints how long the first call and later ones take, and returns the result."""
    milliseconds = []
    for _ in range(10):
        start = time.perf_counter()
        result = call()
        sw.synchronize()
        milliseconds.append(1000 * (time.perf_counter() - start))
    first, later = milliseconds[0], statistics.median(milliseconds[1:])
    speed = 1000 * megapixels / later
    print(f"  {name:10}{later:8.3f} ms {speed:9,.0f} megapixels/s   (first call {first:.0f} ms)")
    return result


def to_host(result):
    return sw.asarray(result).get()


def analyse(rgb):
    height, width, _ = rgb.shape
    device = "cuda" if sw.gpu_count() else "cpu"
    print(f"{width} x {height} pixels of 3 bytes, on the {'GPU' if device == 'cuda' else 'CPU'}")
    pixels = sw.asarray(rgb.reshape(-1).view(Rgb.dtype), device=device)

    run = partial(timed, megapixels=width * height / 1e6)
    colour = run("reduce", lambda: sw.reduce(pixels, greener))
    index = run("argmax", lambda: sw.argmax(pixels, key=greenness))
    levels = run("transform", lambda: sw.transform(brightness, pixels))
    totals = run("scan", lambda: sw.scan(levels, sw.add))

    y, x = divmod(to_host(index).item(), width)
    print(f"Greenest pixel: {to_host(colour).item()} at x={x}, y={y}")
    row_totals = to_host(totals)[width - 1 :: width]
    print("Running brightness, from 0 to 255:")
    for rows in sorted({max(1, height * quarter // 4) for quarter in (1, 2, 3, 4)}):
        print(f"  down to row {rows}: {row_totals[rows - 1] / (rows * width):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", nargs="?", help="by default, scikit-image's astronaut")
    path = parser.parse_args().image
    if path is None:
        import skimage.data

        rgb = skimage.data.astronaut()
    else:
        try:
            rgb = load_rgb(path)
        except (OSError, ValueError, Image.DecompressionBombError) as error:
            sys.exit(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}")
    print(f"{path or 'astronaut (scikit-image)'}: ", end="")
    analyse(rgb)


if __name__ == "__main__":
    main()
