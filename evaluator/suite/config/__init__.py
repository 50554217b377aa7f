"""The keys that users may write, as pydantic models that reject everything else."""
