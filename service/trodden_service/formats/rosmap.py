"""ROS occupancy maps, read as Nav2's map server reads them."""

import warnings
from io import BytesIO
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import yaml
from PIL import Image, UnidentifiedImageError
from pydantic import BaseModel, BeforeValidator

from trodden.protocol import limits
from trodden.protocol.fields import Fraction, Number, Positive
from trodden.protocol.navigation import Grid
from trodden_service.core.arrays import Flags, Floats
from trodden_service.formats.reading import read_text, reading

YAML_CHARACTERS = 100_000
IMAGE_BYTES = 8 * limits.GRID_CELLS
IMAGE_FORMATS = ("PPM", "PNG", "BMP", "JPEG")

Mode = Annotated[
    Literal["trinary", "scale", "raw"],
    BeforeValidator(lambda mode: mode.lower() if isinstance(mode, str) else mode),
]


class _Description(BaseModel):
    image: str
    resolution: Positive
    origin: tuple[Number, Number, Number]
    free_thresh: Fraction
    occupied_thresh: Fraction
    negate: bool = False
    mode: Mode = "trinary"

    def is_free(self, grey: Floats) -> Flags:
        """Whatever is not known to be free blocks: in some maps, most walls are only unknown."""
        if self.mode == "raw":
            occupancy = np.round(grey * 255) / 100
        else:
            occupancy = grey if self.negate else 1 - grey
        return (occupancy <= self.free_thresh) & (occupancy < self.occupied_thresh)


def read_ros_map(path: Path) -> Grid:
    with reading(path):
        description = _read_description(path)
    picture = path.parent / description.image
    with reading(picture), _load_image(picture) as image:
        free = _free_pixels(image, description)
    x, y, yaw = description.origin
    return Grid(blocked=~free[::-1], resolution=description.resolution, origin=(x, y), yaw=yaw)


def _read_description(path: Path) -> _Description:
    try:
        # The base loader leaves every value as text, for the model to convert, and merges nothing.
        fields = yaml.load(read_text(path, YAML_CHARACTERS), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"this is not valid YAML: {error}") from None
    if not isinstance(fields, dict):
        raise ValueError("a ROS map's YAML gives image, resolution, origin and the two thresholds")
    return _Description.model_validate(fields)


def _load_image(path: Path) -> Image.Image:
    """Decode from memory, where a damaged header cannot make a read take more than there is."""
    with path.open("rb") as file:
        content = BytesIO(file.read(min(path.stat().st_size, IMAGE_BYTES)))
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(content, formats=IMAGE_FORMATS)
        if image.width * image.height > limits.GRID_CELLS:
            raise ValueError(f"a grid may have at most {limits.GRID_CELLS:,} cells")
        image.load()
    except UnidentifiedImageError:
        raise ValueError("this is not a PGM, PNG, BMP or JPEG image") from None
    except (Image.DecompressionBombError, SyntaxError) as error:
        raise ValueError(error) from None
    return image


def _free_pixels(image: Image.Image, description: _Description) -> Flags:
    """Judge each shade once, and look the pixels up. A transparent pixel is unknown."""
    if image.mode.startswith("I"):
        shades, white, opaque = np.asarray(image).clip(0, 65535), 65535, np.True_
    else:
        red, green, blue, alpha = map(np.asarray, image.convert("RGBA").split())
        shades, white, opaque = red.astype(np.uint16) + green + blue, 3 * 255, alpha == 255
    free: Flags = description.is_free(np.arange(white + 1) / white)[shades] & opaque
    return free
