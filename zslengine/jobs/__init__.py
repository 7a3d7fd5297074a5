"""Long work of any kind: its state, the queue, Slurm and sweeps."""
