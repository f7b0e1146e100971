from array import array

def count_ascii(ranks: array[int], text: str, /) -> int:
    """Counts the tokens of an ASCII text, given the table of `toolkit/tokens.py`."""
