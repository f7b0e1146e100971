"""What an edit affects: the code that it breaks, and the tests that are worth running."""
