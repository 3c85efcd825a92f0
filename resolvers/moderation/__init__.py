"""Review, takedown, suspension and erasure."""
