"""What subscribers and webhooks may hear of the log."""
