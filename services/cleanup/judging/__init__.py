"""Gathers the facts about a place, and judges from them whether it may go."""
