"""`rostra demo`: a throwaway gateway in which scripted debates play out."""
