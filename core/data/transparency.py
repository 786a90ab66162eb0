"""Gives transparent images a white ground, on which their ink shows."""

from functools import reduce

from PIL import Image, ImageChops

_PALE = 200  # in every channel. Such ink hardly shows on white.
_STRAY_SHARE = 0.001


def on_white(image: Image.Image) -> Image.Image:
    """In RGB, and without the file's metadata.

    Ink that is all white or pale is turned dark, so a white icon looks like its black twin.
    """
    plain = Image.new("RGB", image.size, "white")
    if not image.has_transparency_data:
        plain.paste(image.convert("RGB"))
        return plain
    *colours, alpha = image.convert("RGBA").split()
    ink = Image.merge("RGB", colours)
    if _is_pale(reduce(ImageChops.darker, colours), alpha):
        brightness, blue, red = ink.convert("YCbCr").split()
        ink = Image.merge("YCbCr", [ImageChops.invert(brightness), blue, red]).convert("RGB")
    plain.paste(ink, mask=alpha)
    return plain


def _is_pale(darkest_channel: Image.Image, alpha: Image.Image) -> bool:
    """It goes by the solid pixels, since an edge may be blended with black."""
    opacities = [level for level, count in enumerate(alpha.histogram()) if count]
    if 2 * opacities[0] >= opacities[-1]:  # no shape is cut out
        return False
    solid = alpha.point(lambda level: 255 * (level >= 0.9 * opacities[-1]))
    counts = darkest_channel.histogram(solid)
    return sum(counts[:_PALE]) <= _STRAY_SHARE * sum(counts)
