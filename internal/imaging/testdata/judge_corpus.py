"""Compare the outputs in the working directory with Pillow's own results, frame by frame."""

# ruff: noqa: F821
# It runs after prelude.py, with INPUT naming the input and REFERENCE a file that shows it.
import os
from io import BytesIO
from pathlib import Path

from PIL import ImageCms


def fair_decibels(picture, written, name):
    """Return how well a file must agree: nearly as well as Pillow's own in that format, or to 40 dB."""
    file = BytesIO()
    if written == "JPEG":
        picture.convert("RGB").save(file, written, quality=85)
    elif written == "GIF":
        picture.save(file, written)
    elif written == "AVIF" or (written == "WEBP" and b"VP8 " in Path(name).read_bytes()):
        picture.save(file, written, quality=85, method=2, speed=10)
    else:
        return 40
    return min(38, psnr(Image.open(file), picture) - 1.5)


def seen(picture):
    """Return a frame as 8-bit sRGB with alpha."""
    profile = picture.info.get("icc_profile")
    if picture.mode.startswith("I"):
        picture = Image.fromarray(levels(picture).astype("uint8"))
    picture = picture.convert("RGBA")
    if profile:
        source, srgb = ImageCms.ImageCmsProfile(BytesIO(profile)), ImageCms.createProfile("sRGB")
        picture = ImageCms.profileToProfile(picture, source, srgb)
    return picture


def on_white(picture):
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)


def widest_two_to_one(picture):
    width = min(picture.width, 2 * picture.height)
    height = max(1, min(picture.height, picture.width // 2))
    left, top = (picture.width - width) // 2, (picture.height - height) // 2
    return picture.crop((left, top, left + width, top + height))


def scaled(picture, factor):
    return picture.resize([max(1, round(side * factor)) for side in picture.size], Image.LANCZOS)


def on_canvas(picture):
    canvas = Image.new("RGBA", max(page.size for page in sources), "white")
    canvas.paste(picture, ((canvas.width - picture.width) // 2, (canvas.height - picture.height) // 2))
    return canvas


def one_bit_alpha(picture, tie_breaker):
    """Round alpha to on or off. Exactly half, which is 127 or 128, may go either way."""
    rgba, other = np.array(picture), np.asarray(tie_breaker)[..., 3]
    alpha = rgba[..., 3]
    rgba[..., 3] = np.where((alpha == 127) | (alpha == 128), other, 255 * (alpha > 128))
    return Image.fromarray(rgba)


sources = [seen(frame) for frame in frames(REFERENCE)]
longest = max(max(page.size) for page in sources)
for name, operation in {
    "resize": lambda picture: scaled(picture, 0.5),
    "crop": widest_two_to_one,
    "rotate": lambda picture: picture.rotate(90, expand=True),
    "optimize": lambda picture: scaled(picture, min(1, 300 / longest)),
    "convert.tiff": lambda picture: picture,
    "convert.png": on_canvas,
    "convert.webp": on_canvas,
    "convert.avif": on_canvas,
    "convert.gif": on_canvas,
    "convert.jpg": on_white,
    "convert.bmp": on_white,
}.items():
    if name == "resize" and longest == 1:
        assert not os.path.exists(name)
        continue
    if name == "optimize" and longest <= 300 and Path(name).read_bytes() == Path(INPUT).read_bytes():
        continue
    written = Image.open(name).format
    expected = sources[:1] if written in ("JPEG", "BMP") else sources
    for got, source in zip(frames(name), expected, strict=True):
        wanted = one_bit_alpha(operation(source), seen(got)) if written == "GIF" else operation(source)
        alike(seen(got), wanted, fair_decibels(wanted, written, name), name)
