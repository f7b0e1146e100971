"""Reads a target's files, to prove that its tool wrote every one and can bring them all back. Blocking."""
