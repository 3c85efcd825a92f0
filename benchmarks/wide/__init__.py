"""Everything that the comparison with peers leaves out."""
