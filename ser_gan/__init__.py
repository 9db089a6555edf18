"""CycleGAN data augmentation for speech emotion recognition.

Names load on first use, and TensorFlow only when a model is needed.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "AutoEncoderSampler": "samplers",
    "ConditionalGANSampler": "samplers",
    "CycleGANSampler": "samplers",
    "MeanShiftSampler": "samplers",
    "MixupSampler": "samplers",
    "NoiseSampler": "samplers",
    "SMOTESampler": "samplers",
    "SelfTrainingSampler": "samplers",
    "read_table": "table_files",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'ser_gan' has no attribute {name!r}")
    return getattr(import_module(f"ser_gan.{_MODULES[name]}"), name)
