"""Every augmenter, behind one scikit-learn style interface."""

from ser_gan.samplers.base import Sampler
from ser_gan.samplers.cyclegan import CycleGANSampler
from ser_gan.samplers.sahu import AutoEncoderSampler, ConditionalGANSampler
from ser_gan.samplers.simple import MeanShiftSampler, MixupSampler, NoiseSampler, SelfTrainingSampler, SMOTESampler

__all__ = [
    "AutoEncoderSampler",
    "ConditionalGANSampler",
    "CycleGANSampler",
    "MeanShiftSampler",
    "MixupSampler",
    "NoiseSampler",
    "SMOTESampler",
    "Sampler",
    "SelfTrainingSampler",
]
