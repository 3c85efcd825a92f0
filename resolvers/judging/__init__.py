"""Ballots, verdicts and verdict schemas."""
