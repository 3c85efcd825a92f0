"""From a request's text to its result: limits, validation, planning and running."""
