"""The jobs on a user's own corpus, as functions: what the commands `fit`, `augment` and `predict` run."""
