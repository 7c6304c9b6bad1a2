"""PNG and JPEG: each pixel that stands out from the background is a 2-D point, weighted by how much."""

import io
import struct
import warnings

import numpy as np
from PIL import Image, ImageOps, JpegImagePlugin, PngImagePlugin

from seint_core.formats.faults import UnreadableError, malformed
from seint_core.formats.records import File, Geometry
from seint_core.limits import MAX_ELEMENTS, check_count, check_memory

# JPEG's ringing around an edge, as a share of the strongest contrast.
_RINGING = 0.1

# These warn of damaged metadata. A standing filter, since catch_warnings is not safe among threads.
warnings.filterwarnings("ignore", module=r"PIL\.(Tiff|Jpeg|Png)ImagePlugin")


def read(file: File) -> Geometry:
    is_png = file.data.startswith(b"\x89PNG")
    with malformed("picture", OSError, SyntaxError, EOFError, struct.error, AttributeError):
        # Image.open would try every other decoder too.
        decoder = PngImagePlugin.PngImageFile if is_png else JpegImagePlugin.JpegImageFile
        try:
            picture = decoder(io.BytesIO(file.data))
        except (Image.DecompressionBombError, Image.DecompressionBombWarning):
            raise UnreadableError(
                f"it has too many pixels: the limit is {MAX_ELEMENTS:,}. Scale it down."
            ) from None
        check_count(file.name, picture.width * picture.height, "pixels")
        check_memory(picture.width * picture.height * 80, "Scale it down first.")
        contrast, background = _contrast(ImageOps.exif_transpose(picture))
    peak = float(contrast.max())
    if not peak:
        raise UnreadableError(
            "it is empty: all its pixels are identical. Use a figure on a plain background."
        )
    # Ten times the median deviation, near seven sigmas, is beyond a scanned paper's grain.
    noise = min(max(10 * float(np.median(_border(contrast))), 0 if is_png else _RINGING * peak), peak / 2)
    rows, columns = np.nonzero(contrast > noise)
    notes = [f"Each pixel is a point, weighted by how much it differs from the {background} background."]
    if noise:
        notes.append(f"Differences below {noise / peak:.0%} of the strongest were dropped as noise.")
    return Geometry(
        np.column_stack([columns, len(contrast) - 1 - rows]),
        weights=contrast[rows, columns].astype(np.float64),
        format="PNG" if is_png else "JPEG",
        notes=notes,
    )


def _contrast(picture: Image.Image) -> tuple[np.ndarray, str]:
    """How far each pixel is from the border's usual colour, from 0 to 1, and a word for that colour."""
    opacity: np.ndarray | float = 1.0
    if picture.has_transparency_data and not picture.mode.startswith("I"):
        picture = picture.convert("RGBA")
        opacity = np.asarray(picture.getchannel("A"), np.float32) / 255
        if np.median(_border(opacity)) < 0.5:
            return opacity, "transparent"
    if picture.mode.startswith("I"):
        channels, white = [np.asarray(picture, np.float32)], 65535
    else:
        bands = [picture] if picture.mode == "L" else picture.convert("RGB").split()
        channels, white = [np.asarray(band, np.float32) for band in bands], 255
    levels = [np.quantile(_border(channel), 0.5, method="higher") for channel in channels]
    contrast = np.maximum.reduce(
        [np.abs(channel - level) for channel, level in zip(channels, levels, strict=True)]
    )
    return contrast * opacity / white, "light" if np.mean(levels) > white / 2 else "dark"


def _border(pixels: np.ndarray) -> np.ndarray:
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
