"""What a walk passes over, and the reason that it gives."""

import os
import sys

from pibe_mcp.pictures.names import CLIP_ENDINGS, SIDECAR_ENDINGS, TABLE_ENDING

OWN = "one of PIBE's own folders"
EXPORT = "an export of PIBE's; name it to scan it"
LITTER = "system litter"
UNCLAIMED = "a JSON, XMP or AAE file that belongs to no picture"
PLACEHOLDER = "a cloud placeholder; download it to include it"

COLLECTION_MARKER, EXPORT_MARKER = ".pibe-collection", ".pibe-export"

_FILES = frozenset(
    {".ds_store", ".localized", ".directory", ".nomedia", ".picasa.ini", "picasa.ini", "desktop.ini", "icon\r"}
    | {"thumbs.db", "ehthumbs.db", "ehthumbs_vista.db", "zbthumbnail.info"}
)
_FILE_PREFIXES = ("._", ".trashed-", ".pending-")
_FOLDERS = frozenset(
    {"@eadir", "@__thumb", "@recycle", "@recently-snapshot", "#recycle", "#snapshot", "$recycle.bin", "recycler"}
    | {"system volume information", "lost+found", "__macosx", "network trash folder", "thmbnl"}
)
_PACKAGES = (
    *(".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary", ".migratedaplibrary"),
    *(".lrdata", ".lrcat-data", ".lrlibrary", ".cocatalog", ".imovielibrary", ".fcpbundle"),
)
_PACKAGE_NAMES = frozenset({"iphoto library", "photo booth library"})

# OFFLINE, RECALL_ON_OPEN and RECALL_ON_DATA_ACCESS on Windows, SF_DATALESS on macOS. Linux has no such flag.
CLOUD_FIELD, CLOUD_BITS = {
    "win32": ("st_file_attributes", 0x1000 | 0x40000 | 0x400000),
    "darwin": ("st_flags", 0x40000000),
}.get(sys.platform, ("", 0))

# Only a name that starts or ends like this needs a closer look; the walk tests that for each file.
ATTACHED_ENDINGS = (*SIDECAR_ENDINGS, *CLIP_ENDINGS, TABLE_ENDING)
SPECIAL_ENDINGS = (*ATTACHED_ENDINGS, *(name for name in _FILES if not name.startswith(".")))


def file_reason(lower_name: str) -> str | None:
    if lower_name in _FILES or lower_name.startswith(_FILE_PREFIXES):
        return LITTER
    if lower_name.startswith(".") and lower_name.endswith(".icloud"):
        return PLACEHOLDER
    return None


def folder_reason(lower_name: str) -> str | None:
    if lower_name in _FOLDERS or lower_name.startswith((".trash", ".thumbnails", ".@__thumb")):
        return LITTER
    if lower_name.endswith(_PACKAGES) or lower_name in _PACKAGE_NAMES:
        return "another program's library, which may hold hidden and deleted pictures; name it to scan it"
    if lower_name.startswith("."):
        return "a hidden folder; name it to scan it"
    return None


def is_junction(status: os.stat_result) -> bool:
    """Windows' other kind of link to a folder (IO_REPARSE_TAG_MOUNT_POINT), which `is_symlink` misses."""
    return getattr(status, "st_reparse_tag", 0) == 0xA0000003
