"""Trains methods on folds, and scores them: trials, conditions, the runner and intervals."""
