"""Audio to feature tables. Never imports TensorFlow."""
