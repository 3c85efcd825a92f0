"""Each caller's fair share of a process: of its time, its memory and its connections."""
