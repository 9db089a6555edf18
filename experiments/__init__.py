"""Commands that run the experiments and draw their reports."""

JOBS = {
    "Get the best model for your own corpus": ("extract", "fit", "predict", "compare", "augment"),
    "Reproduce the thesis": (
        *("exp1_transfer", "exp2_within", "exp3_cross", "exp4_selection", "balance", "baselines", "convergence"),
        "tables",
    ),
    "Check this machine": ("benchmark",),
}
COMMANDS = {
    name: f"{'data_prep' if name == 'extract' else 'experiments'}.{name}" for names in JOBS.values() for name in names
}
