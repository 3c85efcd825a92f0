"""The command line's commands. Each imports what it needs as it runs, so that all start fast."""
