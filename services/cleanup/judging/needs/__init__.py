"""Finds what would break if a place were removed: a process, a link or a launcher."""
