"""Debates, arguments, ballots, stances and transcripts as files, in constant memory."""
