"""The rules of each format: who may do what next."""
