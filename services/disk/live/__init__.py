"""Keeps a local scan current: watches its folders, lists again those that change, and sweeps the rest."""
