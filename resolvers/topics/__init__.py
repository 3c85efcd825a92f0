"""A topic's life: creating, seating, rounds, editing, sharing and ending."""
