"""What a process remembers until the log says that it has changed."""
