"""Connections, pools, statements and transactions, on SQLite and MySQL."""
