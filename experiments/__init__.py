"""Commands that run the experiments and draw their reports."""
