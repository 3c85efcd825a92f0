"""Plays recorded debates into a running gateway, as any other client of its API would."""
