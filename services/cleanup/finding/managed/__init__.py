"""Lists what can go from the stores that only their owner's command may change. No such command is run."""
