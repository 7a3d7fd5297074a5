"""Work in another process: its state, the queue, Slurm and sweeps."""
