"""Answers the page's request about the volume around its scan."""

import anyio

from elbowroom.protocol.views import Nothing
from elbowroom.protocol.views import disk as views
from elbowroom.services.disk.accounting.accounts import Accounts
from elbowroom.services.disk.accounting.inodes import inode_warnings
from elbowroom.services.disk.accounting.measuring import accounts_of
from elbowroom.services.disk.accounting.wording import TERMS, cause_detail, not_measured
from elbowroom.services.toolkit.scans import scan_so_far
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.toolkit.view import answers


@answers(views.VOLUME_ACCOUNTS)
async def volume_accounts(arguments: Nothing, call: Call) -> views.VolumeAccounts:
    scan = await scan_so_far(call, judged=False)
    accounts = await anyio.to_thread.run_sync(accounts_of, scan, abandon_on_cancel=True)
    warnings = await anyio.to_thread.run_sync(inode_warnings, scan, abandon_on_cancel=True)
    return views.VolumeAccounts(_tiles(accounts, warnings) if accounts else None)


def _tiles(accounts: Accounts, inode_warnings: list[str]) -> views.VolumeUse:
    """Returns the whole reconciliation as tiles for the page. Their bytes add up to `used`."""
    tiles = [
        views.AccountTile("scanned", accounts.scanned, "in this scan", "The map shows it.", measured=True)
    ]
    for cause in (*accounts.causes, accounts.rest):
        label, detail = TERMS[cause.id].label, cause_detail(accounts, cause)
        tiles.append(
            views.AccountTile(cause.id, cause.bytes, label, detail, measured=cause in accounts.causes)
        )
    return views.VolumeUse(
        used=accounts.space.used,
        reserved=accounts.space.reserved,
        matters=accounts.gap_matters or accounts.reserve_matters,
        tiles=tiles,
        notes=not_measured(accounts),
        warning=" ".join(inode_warnings) or None,
    )
