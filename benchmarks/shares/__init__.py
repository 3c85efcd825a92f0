"""What careless loads do to everyone else."""
