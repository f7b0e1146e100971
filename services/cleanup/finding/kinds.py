"""What kind of thing a file is, judged by its name."""

import os
import re

import numpy as np

from elbowroom.native.matching import NameGlob
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.rotation import COMPRESSED, rotation_of
from elbowroom.protocol.tree.tables import Column
from elbowroom.protocol.tree.terms import FileKind


class NamePattern:
    """Fits file names by extension, in any case, and also once they have been compressed."""

    def __init__(
        self, extensions: str, special: dict[str, str] | None = None, *, rotates: bool = False
    ) -> None:
        """`special` has, for an extension that alone says too little, an expression for the whole name."""
        special = special or {}
        self._extensions = {*extensions.split(), *special, *COMPRESSED}
        self._rotates = rotates
        either = "|".join((rf".+\.({'|'.join(extensions.split())})", *special.values()))
        self._expression = re.compile(rf"({either})(\.({'|'.join(COMPRESSED)}))?", re.IGNORECASE | re.DOTALL)

    def select(self, tree: Tree, files: Column) -> Column:
        """Returns the files that fit. Most are ruled out by extension, without a look at their names."""
        likely = np.array([os.fsdecode(each) in self._extensions for each in tree.walk.extensions.split()])
        worth_a_look = likely[tree.column("extension", files)]
        if "core" in self._extensions:
            # In `core.python.4242`, what looks like an extension is the name of the program that crashed.
            worth_a_look |= np.isin(files, NameGlob("core.*").files(tree, tree.subtree(0)))
        files = files[worth_a_look]
        fits = [self._fits(tree.file_name(file)) for file in files.tolist()]
        fitting: Column = files[np.array(fits, bool)]
        return fitting

    def _fits(self, name: str) -> bool:
        rotation = rotation_of(name) if self._rotates else None
        return bool(self._expression.fullmatch(rotation.live if rotation else name))


_CRASH_EXTENSIONS = "core dmp mdmp hprof heapsnapshot crash"
_CORE = {"": r"(vm)?core(\.\d+)?|core\..+\.\d+"}

CRASH_DUMPS = NamePattern(_CRASH_EXTENSIONS, _CORE)
"""The dumps that a program leaves when it fails. A database's dump, in contrast, may be its backup."""

KINDS: dict[FileKind, NamePattern] = {
    "installers": NamePattern(
        "dmg pkg mpkg xip deb rpm msi msix appx apk iso run flatpak vsix",
        # Any other .exe or .sh may be the program itself.
        {"exe": r".*(setup|install).*\.exe", "sh": r".*(setup|install|-linux-|-macosx-).*\.sh"},
    ),
    "disk_images": NamePattern(
        "iso img dmg qcow2 vdi vmdk vhd vhdx ova sparseimage wim", {"raw": r"docker\.raw"}
    ),
    "archives": NamePattern(
        f"tar tgz tbz2 txz 7z rar cab {' '.join(COMPRESSED)}", {"7z": r".+\.(7z|zip|rar|tar)\.\d{3}"}
    ),
    "logs": NamePattern(
        "log journal journal~",
        {"": r"syslog|messages|.+_log", "old": r".+\.log\.old", "out": r"(nohup|catalina)\.out"},
        rotates=True,
    ),
    "dumps": NamePattern(f"{_CRASH_EXTENSIONS} dump sql pgdump rdb", _CORE),
    "partial_downloads": NamePattern("crdownload part partial download opdownload filepart !qb"),
    "media": NamePattern(
        "3gp avi braw flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf vob webm wmv "
        "arw avif bmp cr2 cr3 dng exr gif heic jpeg jpg jxl nef orf png psd raf tif tiff webp "
        "aac aif aiff alac caf flac m4a m4b mp3 oga ogg opus wav wma"
    ),
}
"""A name can be of two kinds: an ISO is an installer and a disk image."""
