"""What the tests' Python snippets can use, besides Pillow and NumPy."""

import math

import numpy as np
from PIL import Image, ImageOps, ImageSequence


def scene(width=120, height=80, mode="RGB", seed=1):
    """Return smooth colours with one bright corner, so that every turn looks different."""
    y, x = np.mgrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    waves = np.random.default_rng(seed).uniform(1, 6, (4, 3))
    corner = 45 / (1 + np.exp(40 * (np.maximum(x, y) - 0.3)))
    bands = [110 + 70 * np.sin(a * x + b * y + c) + corner for a, b, c in waves]
    picture = Image.fromarray(np.dstack(bands).astype("uint8"))
    return picture.convert(mode) if mode.endswith("A") else picture.convert("RGB").convert(mode)


def detailed(width, height):
    """Return a scene with grain, which is as hard to compress as a photo."""
    grain = np.random.default_rng(2).normal(0, 9, (height, width, 3))
    return Image.fromarray(np.clip(np.asarray(scene(width, height)) + grain, 0, 255).astype("uint8"))


def camera_exif(orientation=1):
    """Return EXIF with a camera, a date, an exposure and a position."""
    exif = Image.Exif()
    exif.update({271: "Acme", 272: "Snap 3", 274: orientation, 306: "2024:05:06 07:08:09"})
    exif.get_ifd(0x8769)[0x8827] = 200
    exif.get_ifd(0x8825).update({1: "N", 2: (48.0, 51.0, 29.5), 3: "E", 4: (2.0, 17.0, 40.25)})
    return exif.tobytes()


XMP = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b'<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Label="Holiday"'
    b' xmlns:exif="http://ns.adobe.com/exif/1.0/" exif:GPSLatitude="48,51.49N"/>'
    b"</rdf:RDF></x:xmpmeta>"
)


def shown(path):
    """Return a file's first frame as a viewer displays it."""
    return ImageOps.exif_transpose(Image.open(path))


def frames(path):
    """Return a file's frames as a viewer displays them."""
    picture = Image.open(path)
    every = [ImageOps.exif_transpose(frame) for frame in ImageSequence.Iterator(picture)]
    if picture.format == "MPO":
        return every[:1]
    return every[1:] if picture.info.get("default_image") else every


def levels(picture):
    """Return 8-bit RGBA as floats, with colour weighted by alpha."""
    if picture.mode.startswith("I"):
        picture = Image.fromarray(np.rint(np.asarray(picture) / 257).astype("uint8"))
    rgba = np.asarray(picture.convert("RGBA"), dtype=float)
    return np.dstack([rgba[..., :3] * rgba[..., 3:] / 255, rgba[..., 3]])


def psnr(a, b):
    """Return how alike two pictures look, in dB."""
    if a.size != b.size:
        return 0
    error = ((levels(a) - levels(b)) ** 2).sum() / (3 * a.width * a.height)
    return 10 * math.log10(255**2 / error) if error else math.inf


def alike(a, b, decibels=math.inf, what=""):
    """Fail unless two pictures agree that well; by default, exactly."""
    assert psnr(a, b) >= decibels, f"{what}: {a.size} and {b.size} agree to {psnr(a, b):.1f} dB"
