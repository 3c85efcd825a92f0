"""Debates, arguments, stances and transcripts as files, in constant memory."""
