"""Rostra against Mercurius and plain Strawberry, on one MariaDB."""
