def read_stamps(folder: int, paths: bytes, /) -> bytes:
    """Does what `stamping.read_plain_stamps` does, without the interpreter lock."""
