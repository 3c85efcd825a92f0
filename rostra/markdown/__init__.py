"""Markdown as models write it: CommonMark, with rules that keep a post's meaning."""
