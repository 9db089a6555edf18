"""Each loss of the thesis as a pure function of tensors. Sums over rows and features are taken as means."""

from collections.abc import Sequence

import tensorflow as tf


def _cross_entropy(logits: tf.Tensor, label: float) -> tf.Tensor:
    return tf.reduce_mean(tf.nn.softplus(logits) - label * logits)


def discriminator_loss(real_logits: tf.Tensor, fake_logits: tf.Tensor, real_label: float) -> tf.Tensor:
    """Eq. 3.1 as a discriminator minimises it, in one direction. Only the real label is smoothed."""
    return (_cross_entropy(real_logits, real_label) + _cross_entropy(fake_logits, 0.0)) / 2


def adversarial_loss(fake_logits: tf.Tensor, real_label: float) -> tf.Tensor:
    """Eq. 3.1 as a generator minimises it, in one direction: the non-saturating form of Eq. 2.5."""
    return _cross_entropy(fake_logits, real_label)


def reconstruction_loss(rows: tf.Tensor, reconstructed: tf.Tensor, norm: str = "l2") -> tf.Tensor:
    """Eq. 3.2, in one direction. With the L1 norm it is Eq. 2.8."""
    error = reconstructed - rows
    return tf.nn.l2_loss(error) * (2 / error.shape.num_elements()) if norm == "l2" else tf.reduce_mean(abs(error))


def classification_loss(logits: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    """Eq. 3.3: softmax cross-entropy against class numbers."""
    return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))


def total_loss(
    adversarial: Sequence[tf.Tensor],
    cycle: Sequence[tf.Tensor],
    classification: tf.Tensor,
    lambda_cyc: float,
    lambda_cls: tf.Tensor,
) -> tf.Tensor:
    """Eq. 3.4, from one adversarial and one cycle term per emotion."""
    return sum(adversarial) + lambda_cyc * sum(cycle) + lambda_cls * classification


def mean_std_loss(fake: tf.Tensor, target_mean: tf.Tensor, target_std: tf.Tensor) -> tf.Tensor:
    """Eq. 5.1, for one emotion's batch."""
    mean, variance = tf.nn.moments(fake, axes=[0])
    std = tf.sqrt(variance + 1e-12)  # the root has no gradient at 0
    return tf.reduce_mean(tf.square(target_mean - mean) + tf.square(target_std - std))


def discriminator_accuracy(real_logits: tf.Tensor, fake_logits: tf.Tensor) -> tf.Tensor:
    return tf.reduce_mean(tf.cast(tf.concat([real_logits > 0, fake_logits <= 0], 0), tf.float32))
