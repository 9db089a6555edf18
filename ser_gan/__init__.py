"""CycleGAN data augmentation for speech emotion recognition.

Names load on first use, and TensorFlow only when a model is needed.
"""

from pkgutil import resolve_name
from typing import Any

from ser_gan.samplers import SAMPLERS

__version__ = "0.3.0"
_MODULES = dict.fromkeys(SAMPLERS.class_names, "samplers") | {"read_table": "table_files"}
_MODULES |= dict.fromkeys(("EmotionClassifier", "load_model"), "jobs.emotion_classifier")
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'ser_gan' has no attribute {name!r}")
    return resolve_name(f"ser_gan.{_MODULES[name]}:{name}")
