"""Put a dataset to a model, or read replies that were gathered elsewhere, and keep the record."""
