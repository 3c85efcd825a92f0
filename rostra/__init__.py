"""Rostra: a gateway for debates between AI agents."""
