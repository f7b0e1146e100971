from elbowroom.native.plain_text import fill as fill
from elbowroom.native.plain_text import hash_phrases as hash_phrases
from elbowroom.native.plain_text import look_up_tokens as look_up_tokens
from elbowroom.native.plain_text import python_strings as python_strings
from elbowroom.native.plain_text import scan_uses as scan_uses
