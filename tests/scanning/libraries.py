"""The bytes of pictures for libraries as people have them."""

from tests import samples
from tests.pictures.samples import dng, encoded, exif, text

SIZE = (192, 144)


def _taken(time):
    return {0x8769: {0x9003: text(time.replace("-", ":").replace("T", " "))}} if time else {}


def jpeg(seed, taken=None, **options):
    return encoded(samples.picture(seed, size=SIZE), exif=exif(_taken(taken)), quality=90, **options)


def raw(seed, taken=None):
    return dng(samples.picture(seed, size=SIZE), samples.picture(seed, size=(12, 9)), _taken(taken))
