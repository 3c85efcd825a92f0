"""Figures over many debates. Each counts only the topics that the caller may see."""
