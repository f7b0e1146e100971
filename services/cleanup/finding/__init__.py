"""Applies the catalogue to a scanned tree, to find its targets and its protected paths."""
