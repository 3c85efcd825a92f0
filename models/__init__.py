"""Tables, connections, transactions and the event log."""
