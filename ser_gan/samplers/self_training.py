"""What self-labelling gives with no generator."""

from ser_gan.samplers.perturbing import PerturbingSampler
from ser_gan.samplers.sourced import SourcedSampler


class SelfTrainingSampler(PerturbingSampler, SourcedSampler):
    """Draws the labelled and the self-labelled rows as they are.

    Parameters
    ----------
    source, sampling_strategy, random_state
        As in `SourcedSampler`.
    """

    self_label = True
