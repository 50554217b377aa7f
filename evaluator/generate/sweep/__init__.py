"""`sweep`: runs each passing case again, with each tool call and model request failing in each way."""
