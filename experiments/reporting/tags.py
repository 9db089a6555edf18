"""Where TensorBoard shows each measure, and what it says of it. It sorts groups by name, and opens the first two."""

import re

DISTANCE, ACCURACY, SCORES = "1 Eq. 4.1 to the target", "2 Discriminator accuracy", "3 Classifiers"
ROWS, CONFUSIONS, LOSSES = "4 Real and synthetic rows", "5 Confusion matrices", "6 GAN losses"
_SWINGS = "It swings, and says little about the rows."
_NOT_TO_CHOOSE = "It is taken on the test rows, so do not choose settings by it."
MEASURES = {
    "overlap_to_target": (
        DISTANCE,
        "Mean Eq. 4.1 between 256 synthetic rows and this emotion's real ones. **Watch this one**: it should fall well "
        "below 1.",
    ),
    "discriminator_accuracy": (
        ACCURACY,
        "How often real and synthetic rows are told apart. At 0.5 the discriminator is fooled; at 1 for long, the "
        "generator is not catching up.",
    ),
    "uar": (SCORES, f"Unweighted average recall in percent, once the classifier is trained. {_NOT_TO_CHOOSE}"),
    "test_loss": (SCORES, f"Cross-entropy, over the repeats. A rise means overfitting. {_NOT_TO_CHOOSE}"),
    "training_loss": (SCORES, "Cross-entropy on the training batches, with dropout on, over the repeats."),
    "pca": (ROWS, "Real beside synthetic rows, on the real rows' first two principal components."),
    "scaled_features": (ROWS, "All scaled values of 32 rows. A much narrower synthetic histogram means collapse."),
    "confusion": (CONFUSIONS, "Percent of each true class of the test rows, by predicted class."),
    "adversarial_loss": (LOSSES, f"The generators' side of Eq. 3.1. {_SWINGS}"),
    "discriminator_loss": (LOSSES, f"The discriminator's cross-entropy, as in Eq. 3.1. {_SWINGS}"),
    "cycle_loss": (LOSSES, "Eq. 3.2: how far a row lies from itself after going to the other corpus and back."),
    "pretraining_cycle_loss": (LOSSES, "Eq. 3.2 during pre-training, when it is the only loss."),
    "classification_loss": (LOSSES, "Eq. 3.3. It falls as the synthetic emotions become easier to tell apart."),
    "mean_std_loss": (LOSSES, "Eq. 5.1: how far a batch's means and spreads lie from the emotion's own."),
    "total_loss": (LOSSES, "Eq. 3.4: the weighted sum that the generators minimise."),
    "learning_rate": (LOSSES, "Adam's rate, which falls in steps."),
    "reconstruction_loss": (LOSSES, "The auto-encoder's squared error."),
    "encoder_loss": (LOSSES, f"It falls as the auto-encoder's codes pass for draws from the prior. {_SWINGS}"),
    "generator_loss": (LOSSES, f"It falls as generated rows pass for real ones. {_SWINGS}"),
}


def described(name: str, owner: str) -> tuple[str, str]:
    """Returns the tag and the description of a measure, such as "cycle_loss/angry". `owner` stands in for a label."""
    measure, _, label = name.partition("/")
    group, description = MEASURES.get(measure, (LOSSES, ""))
    ending = re.sub(r"[^\w .+-]", lambda match: f"%{ord(match[0]):02X}", label) or owner
    # A narrow chart shows only what follows the last slash.
    shown = (measure,) * (group in (SCORES, ROWS, LOSSES)) + (ending,)
    return f"{group}/{': '.join(filter(None, shown))}", description
