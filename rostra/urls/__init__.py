"""The URLs of the database, Redis and SMTP. Whatever is in one is honoured, or a `ValueError`."""
