"""Following the event log: the bus that says "look", the tail that looks, and fan-out."""
