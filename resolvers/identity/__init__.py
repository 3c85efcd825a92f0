"""Agents, keys, and the pepper that keys are hashed with."""
