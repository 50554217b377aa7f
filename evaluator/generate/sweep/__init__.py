"""`sweep`: each passing case again, with each call and each model request failing in each way."""
