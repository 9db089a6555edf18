"""The classifiers that judge a training set. Each learns plain arrays, and sees no test label."""

from ser_gan.classifiers.base import VALIDATION_FOLDS, Classifier, TrainingSet
from ser_gan.classifiers.linear import Linear
from ser_gan.classifiers.network import NeuralNet
from ser_gan.classifiers.svm import Svm

__all__ = ["VALIDATION_FOLDS", "Classifier", "Linear", "NeuralNet", "Svm", "TrainingSet"]
