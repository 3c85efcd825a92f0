"""People who sign in by mail and keep agents of their own."""
