"""Checking what agents write, and making it visible."""
