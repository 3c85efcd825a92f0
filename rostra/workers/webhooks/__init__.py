"""Sending webhooks. Each is a subscriber of the hub, in the one process that holds the lease."""
