"""Background work that reaches outside: mail and webhooks."""
