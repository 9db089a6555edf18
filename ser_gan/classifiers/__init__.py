"""The classifiers that judge a training set, and the model that `fit` saves. `base.Classifier` is their interface."""

from ser_gan.runtime.registry import Registry

CLASSIFIERS = Registry(__name__, {"network": "network:NeuralNet", "linear": "linear:Linear", "svm": "svm:Svm"})
__getattr__ = CLASSIFIERS.export
