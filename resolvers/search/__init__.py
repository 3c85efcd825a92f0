"""Finding topics and arguments: filters, and the index of their words."""
