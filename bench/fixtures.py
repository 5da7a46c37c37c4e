"""The input files, drawn from a photo and a fixed seed."""

import math
import random
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont, ImageOps

Box = tuple[int, int, int, int]

PROSE = Path(__file__).parent.parent / "LICENSE"
DARK_INKS = ("#1f2328", "#1f2328", "#1f2328", "#0969da")
LIGHT_INKS = ("#d4d4d4", "#9cdcfe", "#ce9178", "#6a9955", "#c586c0")


class Fixtures(NamedTuple):
    photo: Path
    graphic: Path
    animation: Path


def generate(photo: Path, folder: Path) -> Fixtures:
    fixtures = Fixtures(photo, folder / "graphic.png", folder / "animation.gif")
    with Image.open(photo) as image:
        picture = ImageOps.exif_transpose(image).convert("RGB")
    screenshot(picture).save(fixtures.graphic)
    first, *rest = recording(picture)
    first.save(fixtures.animation, save_all=True, append_images=rest, duration=50, loop=0)
    return fixtures


def screenshot(picture: Image.Image) -> Image.Image:
    """Draw a 4K desktop: a menu, a sidebar, an editor, an article with a picture, and a chart."""
    rng = random.Random(1)
    screen = Image.new("RGB", (3840, 2160), "#dfe3e8")
    panel(screen, (0, 0, 3840, 84), "#f6f8fa", DARK_INKS, 28, rng)
    panel(screen, (24, 108, 560, 2136), "#f6f8fa", DARK_INKS, 26, rng)
    panel(screen, (584, 108, 2200, 1500), "#1e1e1e", LIGHT_INKS, 26, rng)
    panel(screen, (2224, 1032, 3816, 2136), "white", DARK_INKS, 32, rng)
    screen.paste(ImageOps.fit(picture, (1592, 900), Image.Resampling.LANCZOS), (2224, 108))
    draw = ImageDraw.Draw(screen)
    draw.rounded_rectangle((584, 1524, 2200, 2136), 16, "white", "#8c959f", 2)
    for left in range(624, 2140, 64):
        draw.rectangle((left, rng.randrange(1570, 2060), left + 44, 2100), rng.choice(LIGHT_INKS))
    return screen


def recording(picture: Image.Image) -> list[Image.Image]:
    """Draw 60 frames with one palette: a picture pans and a ball crosses a page of text."""
    page = Image.new("RGB", (800, 600), "#dfe3e8")
    panel(page, (10, 330, 790, 590), "white", DARK_INKS, 16, random.Random(2))
    scenery = ImageOps.fit(picture, (1020, 310), Image.Resampling.LANCZOS)
    frames = []
    for step in range(60):
        frame = page.copy()
        frame.paste(scenery.crop((4 * step, 0, 4 * step + 780, 310)), (10, 10))
        ImageDraw.Draw(frame).circle((40 + 12 * step, 460 + 80 * math.sin(step / 5)), 24, "#cf222e")
        frames.append(frame)
    palette = frames[len(frames) // 2].quantize()
    return [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]


def panel(
    screen: Image.Image, box: Box, fill: str, inks: tuple[str, ...], points: int, rng: random.Random
) -> None:
    """Draw a panel of text. Its words are shuffled, so that no line repeats for a compressor to find."""
    draw, font, words = ImageDraw.Draw(screen), ImageFont.load_default(points), PROSE.read_text().split()
    draw.rounded_rectangle(box, 16, fill, "#8c959f", 2)
    left, top, right, bottom = box
    for y in range(top + points, bottom - points * 3 // 2, points * 3 // 2):
        x, end = float(left + points), right - points - rng.randrange((right - left) // 3)
        while x + font.getlength(word := rng.choice(words) + " ") < end:
            draw.text((x, y), word, rng.choice(inks), font)
            x += font.getlength(word)


def mosaic(photo: Path, megapixels: int, folder: Path) -> Path:
    """Write a 4:3 JPEG of random tiles of the photo. Unlike an enlargement, it is as detailed at any size."""
    tile, rng = 256, random.Random(3)
    height = round(math.sqrt(megapixels * 1e6 * 3 / 4))
    canvas = Image.new("RGB", (height * 4 // 3, height))
    with Image.open(photo) as image:
        for top in range(0, canvas.height, tile):
            for left in range(0, canvas.width, tile):
                x, y = rng.randrange(image.width - tile), rng.randrange(image.height - tile)
                canvas.paste(image.crop((x, y, x + tile, y + tile)), (left, top))
    path = folder / f"mosaic-{megapixels}.jpg"
    canvas.save(path, quality=92)
    return path
