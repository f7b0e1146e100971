"""Finds the user's vault, knows which pages it holds, and saves new notes in it."""
