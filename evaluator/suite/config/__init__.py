"""The keys that users may write, as models that refuse everything else."""
