from elbowroom.native.plain_text import fill as fill
from elbowroom.native.plain_text import scan_uses as scan_uses
