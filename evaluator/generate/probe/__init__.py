"""`probe`: tests any agent loop with the built-in cases of `catalogue.yaml`."""
