"""Runs the trials of a study: workers, progress, estimates and TensorBoard."""
