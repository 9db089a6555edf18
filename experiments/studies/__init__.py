"""One module per experiment: what it measures, and how it is reported."""
