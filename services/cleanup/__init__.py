"""Decides what may be removed: `catalogue` holds the rules, `finding` applies them, `judging` decides."""
