"""What shows a picture to be a screenshot: the program that made it, its name, or its size."""

import os
import re

from pibe_mcp.pictures.names import key_of

# The default names, and folders, of Android, iOS, macOS, Windows and the Linux desktops. The patterns are compiled
# when first used, since a server needs only the sizes.
_NAME = (
    r"screen[-_ ]?(?:shot|cap(?:ture)?s?(?![a-z])|grab|clip)|^(?:scr|snip|snipaste)[-_]\d|^(?:clean|green|light)shot"
    r"|bildschirm(?:foto|aufnahme|kopie)|captures?[-_ ]d.?[ée]cran|schermata|istantanea (?:dello )?schermo"
    r"|captur(?:as?|es)[-_ ]de[-_ ](?:pantalla|tela|ecr[ãa])|captură de ecran|scherm\W?(?:afbeelding|afdruk|opname)"
    r"|skärm(?:avbild|bild|klipp|dump)|skærmbillede|skjermbilde|skjámynd|näyttökuva|kuvakaappaus|ekraanipilt"
    r"|zrzut\w? ekranu|sním(?:ek|ka|ky) obrazovky|képernyő(?:kép|fotó)|snimka zaslona|posnetek zaslona"
    r"|ekr[aā]n[- ]?(?:görüntü|resmi|alıntısı|o kopija|uzņēmums)|στιγμιότυπο|ảnh (?:chụp )?màn hình"
    r"|(?:tangkapan|cuplikan|jepretan) layar|сним(?:ок|ки) экрана|скр[иі]ншот|знім(?:ок|ки) екрана|екранна снимка"
    r"|снимак екрана|צילום מסך|لقطة (?:ال)?شاشة|स्क्रीनशॉट|ภาพหน้าจอ|สกรีนช็อต|スクリーンショット|스크린샷|화면 캡처"
    r"|截屏|截图|截圖|屏幕快照|螢幕快照|螢幕擷取"
)
# Android writes its own name and build here. A camera app names the device too.
_PROGRAM = r"screenshot|spectacle|flameshot|greenshot|sharex|snipaste|snagit|shottr|cleanshot|ksnip|^android \S"

# In pixels, the short side first. Nothing else has the shape of these phones' and tablets' screens.
HANDHELD_SIZES = (
    *((640, 1136), (750, 1334), (828, 1792), (1125, 2436), (1170, 2532), (1179, 2556), (1206, 2622), (1242, 2208)),
    *((1242, 2688), (1260, 2736), (1284, 2778), (1290, 2796), (1320, 2868), (720, 1520), (1080, 2220), (1080, 2280)),
    *((1080, 2310), (1080, 2316), (1080, 2340), (1080, 2376), (1080, 2400), (1080, 2408), (1080, 2412), (1080, 2424)),
    *((1080, 2460), (1220, 2712), (1280, 2856), (1344, 2992), (1440, 2960), (1440, 3040), (1440, 3088), (1440, 3120)),
    *((1440, 3200), (1488, 2266), (1640, 2360), (1668, 2388), (1668, 2420), (2048, 2732), (2064, 2752)),
)
# Photos are cut or scaled to these too, so they count for a PNG alone.
OTHER_SIZES = (
    *((768, 1366), (800, 1280), (864, 1536), (900, 1440), (900, 1600), (1050, 1680), (1080, 1920), (1200, 1920)),
    *((1440, 2560), (1440, 3440), (1600, 2560), (1664, 2560), (1800, 2880), (1864, 2880), (1920, 3072), (1912, 2940)),
    *((1964, 3024), (2100, 3360), (2160, 3840), (2234, 3456), (2400, 3840), (2520, 4480), (2880, 5120), (720, 1600)),
    *((1536, 2048), (1620, 2160), (1668, 2224)),
)


def is_named_so(path: str) -> bool:
    """By its own name, or by its folder's."""
    folder, name = os.path.split(path)
    return any(re.search(_NAME, key_of(each)) for each in (name, os.path.basename(folder)))


def is_marked_so(comment: str, program: str = "") -> bool:
    """Apple's systems write this comment, in every language."""
    return comment.strip("\0 ").lower() == "screenshot" or bool(re.search(_PROGRAM, program.lower()))
