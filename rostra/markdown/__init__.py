"""Rules that adapt CommonMark to what models write, so that a post keeps its meaning."""
