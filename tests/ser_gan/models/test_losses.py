import numpy as np
import pytest
import tensorflow as tf

from ser_gan.models import losses


@pytest.fixture(params=range(3))
def draw(request):
    random = np.random.default_rng(request.param)
    return lambda *shape: random.normal(0, 2, shape).astype(np.float32)


def cross_entropy(logits, label):
    p = 1 / (1 + np.exp(-logits.astype(float)))
    return -(label * np.log(p) + (1 - label) * np.log(1 - p)).mean()


def test_discriminator_loss_smooths_only_the_real_label(draw):
    real, fake = draw(9, 1), draw(9, 1)
    expected = (cross_entropy(real, 0.9) + cross_entropy(fake, 0)) / 2
    assert float(losses.discriminator_loss(real, fake, 0.9)) == pytest.approx(expected, rel=1e-5)


def test_adversarial_loss_is_non_saturating(draw):
    fake = draw(9, 1)
    assert float(losses.adversarial_loss(fake, 0.9)) == pytest.approx(cross_entropy(fake, 0.9), rel=1e-5)


@pytest.mark.parametrize(("norm", "power"), [("l2", 2), ("l1", 1)])
def test_reconstruction_loss_is_a_mean_over_rows_and_features(draw, norm, power):
    a, b = draw(5, 7), draw(5, 7)
    loss = losses.reconstruction_loss(tf.constant(a), tf.constant(b), norm)
    assert float(loss) == pytest.approx((abs(a - b) ** power).mean(), rel=1e-5)


def test_classification_loss(draw):
    logits, labels = draw(6, 3), np.array([0, 1, 2, 2, 1, 0])
    p = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    expected = -np.log(p[np.arange(6), labels]).mean()
    assert float(losses.classification_loss(logits, labels)) == pytest.approx(expected, rel=1e-5)


def test_mean_std_loss(draw):
    fake, mean, std = draw(8, 5), draw(5), abs(draw(5))
    expected = ((mean - fake.mean(axis=0)) ** 2 + (std - fake.std(axis=0)) ** 2).mean()
    assert float(losses.mean_std_loss(fake, mean, std)) == pytest.approx(expected, rel=1e-5)


def test_mean_std_loss_has_a_gradient_on_a_constant_column():
    fake = tf.Variable(tf.ones((4, 2)))
    with tf.GradientTape() as tape:
        loss = losses.mean_std_loss(fake, tf.zeros(2), tf.ones(2))
    np.testing.assert_allclose(tape.gradient(loss, fake), 0.25)


def test_total_loss():
    assert losses.total_loss([1.0, 2.0], [0.1, 0.3], 0.5, lambda_cyc=5, lambda_cls=2) == pytest.approx(6)


def test_discriminator_accuracy():
    assert float(losses.discriminator_accuracy(tf.constant([1.0, -1.0]), tf.constant([-2.0, -3.0]))) == 0.75
