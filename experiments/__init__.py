"""Commands that run the experiments and draw their reports."""

COMMANDS = {"extract": "data_prep.extract"} | {
    name: f"experiments.{name}"
    for name in (
        *("exp1_transfer", "exp2_within", "exp3_cross", "exp4_selection", "balance", "baselines", "tables"),
        *("convergence", "compare", "augment", "fit", "predict", "benchmark"),
    )
}
