"""The reply of `top by=package`, and what `explain` says of packages. Blocking."""

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.places import shown_path
from elbowroom.protocol.text import clip, counted, escape, first_few
from elbowroom.protocol.tree.measured import Place
from elbowroom.protocol.units import format_size
from elbowroom.services.disk.accounting.packages import PackageShares, Share
from elbowroom.services.disk.replies.survey import DATA_NOTICE, Survey, columns
from elbowroom.services.host.packages import system_packages
from elbowroom.services.toolkit.budget import Budget, tally

_PACKAGES_NAMED = 3

# `explain` reads the records of a few environments, but not those of a whole home.
_MOST_RECORDS = 500


def top_packages(survey: Survey, folder: int, min_size: int, budget: Budget) -> str:
    """Ranks the packages in a subtree. With the row for all else, they add up to it."""
    tree = survey.tree
    if not (survey.scan.local and tree.knows_every_file):
        raise Refusal(
            "by=package needs a scan of this machine that knows every file. "
            + ("Call again once the fresh scan has ended." if survey.scan.local else "This one is not local.")
        )
    every = PackageShares(tree, folder).ranked()
    shares = [share for share in every if share.bytes >= min_size]
    packaged = sum(share.bytes for share in every)
    about = (
        f"Packages of dpkg, rpm, pacman, conda, pip and npm hold {format_size(packaged)} "
        f"of the {format_size(tree.bytes[folder])} in {survey.heading(folder)}"
    )
    if smaller := len(every) - len(shares):
        about += f", with {smaller:,} under {format_size(min_size)} not listed"

    def row(share: Share) -> str:
        where = None
        if share.largest_in is not None and share.largest_in > folder:
            where = f"in {clip(shown_path(tree, share.largest_in, within=folder), 200)}/"
        if share.installs > 1:
            where = f"{share.installs:,} installs" + (f", the largest {where}" if where else "")
        return columns(format_size(share.bytes), escape(share.name), share.manager, where)

    def render(shown: int) -> str:
        lines = [tally(len(shares), shown), f"{about}. {DATA_NOTICE}", *map(row, shares[:shown])]
        if rest := shares[shown:]:
            lines.append(
                f"{len(rest):,} more not shown. They hold {format_size(sum(each.bytes for each in rest))}. "
                "Raise limit or token_budget, or narrow with path."
            )
        return "\n".join(lines)

    return budget.fit(len(shares), render)


def package_facts(scan: Scan, place: Place) -> list[str]:
    """Returns a line on a folder's largest packages, or on the packages that installed a file."""
    tree = scan.tree
    if place.file is not None or not tree.knows_every_file:
        owners = system_packages(tree.path(*place))
        names = sorted({escape(package.name) for package in owners})
        return [_belonging(owners[0].manager, names)] if owners else []
    found = PackageShares(tree, place.folder)
    if len(found.records) > _MOST_RECORDS:
        return [f"It holds {len(found.records):,} packages of pip or conda. top by=package ranks them."]
    if not (shares := found.ranked()):
        return []
    if len(shares) == 1 and shares[0].largest_in is None and 2 * shares[0].bytes > tree.bytes[place.folder]:
        return [_belonging(shares[0].manager, [escape(shares[0].name)])]
    largest = ", ".join(
        f"{escape(share.name)} ({share.manager}, {format_size(share.bytes)})"
        for share in shares[:_PACKAGES_NAMED]
    )
    held = f"{format_size(sum(share.bytes for share in shares))} is in {counted(len(shares), 'package')}"
    more = " top by=package ranks them all." * (len(shares) > _PACKAGES_NAMED)
    return [f"{held}, largest first: {largest}.{more}"]


def _belonging(manager: str, names: list[str]) -> str:
    noun = "package" if len(names) == 1 else "packages"
    listed = first_few(names[:_PACKAGES_NAMED], len(names))
    return f"It belongs to the {manager} {noun} {listed}. Remove that with the package manager, not by hand."
