"""The loops over source text: those in C if they were built, and else those in `plain_text`."""

try:
    from elbowroom.native import _text as loops
except ImportError:
    from elbowroom.native import plain_text as loops  # type: ignore[no-redef]

fill = loops.fill
hash_phrases = loops.hash_phrases
look_up_tokens = loops.look_up_tokens
python_strings = loops.python_strings
scan_uses = loops.scan_uses
