"""Answers the page's request about the volume around its scan."""

import anyio

from elbowroom.protocol.views import Nothing
from elbowroom.protocol.views import disk as views
from elbowroom.services.disk.accounting.inodes import inode_warnings
from elbowroom.services.disk.accounting.measuring import accounts_of
from elbowroom.services.disk.accounting.wording import account_tiles
from elbowroom.services.toolkit.scans import scan_so_far
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.toolkit.view import answers


@answers(views.VOLUME_ACCOUNTS)
async def volume_accounts(arguments: Nothing, call: Call) -> views.VolumeAccounts:
    scan = await scan_so_far(call)
    accounts = await anyio.to_thread.run_sync(accounts_of, scan, abandon_on_cancel=True)
    warnings = await anyio.to_thread.run_sync(inode_warnings, scan, abandon_on_cancel=True)
    return views.VolumeAccounts(account_tiles(accounts, warnings) if accounts else None)
