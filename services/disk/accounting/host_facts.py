"""Gathers the lines of `explain` that need this machine's mounts, volumes or packages. Blocking."""

from elbowroom.native.mounts import mount_of, read_mounts
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.text import escape
from elbowroom.protocol.tree.measured import Place
from elbowroom.protocol.tree.terms import EntryKind
from elbowroom.services.disk.accounting.inodes import inode_warnings
from elbowroom.services.disk.accounting.measuring import accounts_of
from elbowroom.services.disk.accounting.volumes import volume_figures
from elbowroom.services.disk.accounting.wording import gap_details, scan_command
from elbowroom.services.disk.replies.packages import package_facts
from elbowroom.services.disk.scan.boundaries import can_cross_into
from elbowroom.services.host.volumes import spaces_of


def host_facts(scan: Scan, place: Place) -> list[str]:
    """Returns lines on a mount's usage, a path's package, and for the top of a volume on all its space."""
    if not scan.local:
        return []
    tree, path = scan.tree, scan.tree.path(*place)
    if place.file is not None and tree.entry(place.file)["kind"] == EntryKind.MOUNT:
        return _about_mount(path, tree.root)
    if path not in scan.volume_tops:
        return package_facts(scan, place)
    return [*inode_warnings(scan), *package_facts(scan, place), *gap_details(accounts_of(scan, path))]


def _about_mount(path: str, root: str) -> list[str]:
    mount = mount_of(path, read_mounts())
    if not mount or mount.point != path:
        return ["Nothing is mounted here now. Rescan the folder above it."]
    # Asking an automounter for its figures would make it mount.
    (space,) = ["not mounted yet"] if mount.file_system == "autofs" else spaces_of([path])
    together = " With --cross-mounts, a scan of the root includes it." if can_cross_into(mount, root) else ""
    return [
        f"Its volume ({escape(mount.file_system)}): {', '.join(volume_figures(space, mount.file_system))}.",
        f"To scan it, the user can run {scan_command(path)} or {scan_command(path, 'open')}.{together}",
    ]
