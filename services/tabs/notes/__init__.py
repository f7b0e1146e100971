"""Reads a tab's page, turns it into Markdown, and says whether that accounts for the page."""
