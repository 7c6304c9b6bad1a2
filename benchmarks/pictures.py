"""Makes the README's pictures from the running app."""

import io
import math

from PIL import Image

from tests.browser import ROOT, chromium, figure, middle, server

FRAMES = 36


def shot(page, height):
    picture = page.screenshot(clip={"x": 330, "y": 56, "width": 1100, "height": height})
    return Image.open(io.BytesIO(picture)).convert("RGB")


def drag_frames(page):
    x, y = middle(figure(page, "shape-b"))
    page.mouse.move(x, y)
    page.mouse.down()
    for frame in range(FRAMES):
        angle = 2 * math.pi * (frame + 1) / FRAMES
        page.mouse.move(x + 170 * math.sin(angle), y + 45 * math.sin(2 * angle))
        page.wait_for_timeout(600)
        yield shot(page, 690).resize((880, 552), Image.Resampling.LANCZOS)


with server() as (address, _), chromium() as browser:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto(f"{address}/?turn=0,0,0")
    figure(page, "dcptd")
    frames = list(drag_frames(page))
    palette = frames[FRAMES // 4].quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(ROOT / "assets/drag.gif", save_all=True, append_images=rest, duration=120, loop=0)
    page.mouse.up()

    page.goto(f"{address}/compare")
    figure(page, "dcptd")
    page.wait_for_timeout(2000)
    shot(page, 715).save(ROOT / "assets/compare.png", optimize=True)
