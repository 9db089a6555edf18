"""What a reader sees in place of the keys that flags and results.json use. A key with no entry is shown as it is."""

import re
from pathlib import PurePath

# The columns of the thesis's tables keep its names.
CONDITIONS = {
    "real": "Real",
    "syn": "Syn.",
    "real+syn": "Real + Syn.",
    "control": "Same network, real only",
    "linear": "Logistic regression",
}
METHODS = {
    "best real-only": "best classifier",
    "real": "neural network",
    "control": "longer-trained network",
    "linear": "logistic regression",
    "svm": "SVM",
    "default of fit": "the default of fit",
    "copies": "perturbed copies",
    "smote": "SMOTE",
    "noise": "Gaussian noise",
    "aae": "adversarial auto-encoder",
    "autoencoder": "plain auto-encoder",
    "cgan": "conditional GAN",
    "vanilla": "vanilla GAN",
    "self_training": "self-labelling",
    "mean_shift": "mean shift",
    "cyclegan": "CycleGAN",
    "borrowed": "borrowed rows",
    "borrowed_cyclegan": "borrowed rows via CycleGAN",
}
_SYNTHETIC_SET = re.compile(r"syn_(-1|cls|[\d.e+-]+)(_mean_std)?(_l1)?")


def method(key: str) -> str:
    """Names a classifier, a sampler or one of the thesis's synthetic sets, as within a sentence."""
    if match := _SYNTHETIC_SET.fullmatch(key):
        weight, mean_std, l1 = match.groups()
        losses = {"-1": "mean-std loss", "cls": "classification loss alone"}.get(weight, f"lambda_cls {weight}")
        return f"CycleGAN ({losses}{', mean-std loss' * bool(mean_std)}{', L1' * bool(l1)})"
    return METHODS.get(key, key)


def shifted(domain_shift: float | None) -> str:
    """Returns what follows a sampler's name or key."""
    return f", domain shift {domain_shift:g}" if domain_shift else ""


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def corpus(table_name: str) -> str:
    """Names a table, or several that were pooled, without their folders."""
    return " + ".join(PurePath(part).name for part in table_name.split(" + "))
