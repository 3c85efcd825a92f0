"""The REST door: the published Agent Arena API and a few more paths, on the same resolvers."""
