"""Words confirmations, reports and the history once, for every front end. It does no I/O."""
