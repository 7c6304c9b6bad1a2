import numpy as np
import pytest
from PIL import Image

from tests.formats.cases import read, refusal, saved

INK = np.zeros((48, 64), bool)
INK[8:40, 10:18] = INK[32:40, 18:50] = True
# The letter L, upright: y runs up.
LETTER = {(x, y) for x in range(10, 50) for y in range(8, 40) if x < 18 or y < 16}


def picture(ink, paper, dtype=np.uint8):
    return Image.fromarray(np.array([paper, ink], dtype)[INK.astype(int)])


def pixels(shape):
    return set(map(tuple, shape.vertices.tolist()))


@pytest.mark.parametrize(
    "drawn",
    [
        picture(0, 255),
        picture(255, 0),
        picture(90, 200).convert("P"),
        picture(False, True, bool),
        picture(40_000, 60_000, np.uint16),
        picture((255, 0, 0), (0, 130, 0)),
        picture((0, 0, 0, 255), (0, 0, 0, 0)),
        picture((0, 0, 0, 255), (255, 255, 255, 255)),
    ],
    ids=["dark", "light", "palette", "1 bit", "16 bits", "equally bright", "transparent", "opaque"],
)
def test_the_figure_is_found_on_any_background(drawn):
    shape = read(saved(drawn.save, "PNG"), "p.png")
    assert pixels(shape) == LETTER
    assert np.ptp(shape.weights) == 0


def test_weights_follow_the_contrast():
    grey = np.full((3, 5), 255, np.uint8)
    grey[1, 1:4] = 0, 204, 254
    assert read(saved(Image.fromarray(grey).save, "PNG"), "p.png").weights == pytest.approx([1, 0.2, 1 / 255])


def test_jpeg_noise_and_paper_grain_are_not_part_of_the_figure(rng):
    grainy = Image.fromarray((np.where(INK, 30, 220) + rng.normal(0, 3, INK.shape)).astype(np.uint8))
    assert pixels(read(saved(grainy.save, "JPEG", quality=85), "p.jpg")) == LETTER
    assert pixels(read(saved(grainy.save, "PNG"), "p.png")) == LETTER


def test_exif_orientation_is_applied():
    exif = Image.Exif()
    exif[0x0112] = 6
    lying = picture(0, 255).transpose(Image.Transpose.ROTATE_90)
    assert pixels(read(saved(lying.save, "JPEG", exif=exif, quality=95), "p.jpeg")) == LETTER


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_a_blank_or_cut_picture_is_refused(kind):
    assert "identical" in refusal(saved(picture(9, 9).save, kind), f"p.{kind}")
    assert "truncated" in refusal(saved(picture(0, 255).save, kind)[:-50], f"p.{kind}")
