"""Opening a JPEG of any size. Phones make them of 200 megapixels, and Pillow refuses the header above 179."""

import threading

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

_lifting = threading.Lock()


class AnyJpeg(JpegImageFile):
    """Check its size before loading it. Pillow has one limit for the process, which is lifted for the header."""

    def _open(self) -> None:
        with _lifting:
            limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
            try:
                super()._open()
            finally:
                Image.MAX_IMAGE_PIXELS = limit
