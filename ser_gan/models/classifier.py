"""The emotion classifier of sections 4.4 to 4.6. All its repeats train side by side in one step."""

import tensorflow as tf

from ser_gan.models import losses
from ser_gan.models.networks import Perceptron
from ser_gan.models.training import Metrics, Trainable
from ser_gan.models.updates import Adam, Update


class EmotionClassifiers(Trainable):
    def __init__(self, sizes: tuple[int, ...], dropout: float, repeats: int) -> None:
        super().__init__()
        self.networks = [Perceptron(sizes, dropout) for _ in range(repeats)]
        self.optimisers = [Adam([network]) for network in self.networks]

    def step(self, seed: tf.Tensor, *inputs: tf.Tensor) -> Metrics:
        """The inputs are the learning rate, then the rows and the labels of each repeat's batch."""
        learning_rate, rows, labels = inputs
        terms = []
        for repeat, (network, optimiser) in enumerate(zip(self.networks, self.optimisers, strict=True)):
            run = Update(seed, repeat)
            terms.append(losses.classification_loss(run(network, rows[repeat]), labels[repeat]))
            optimiser.minimise(terms[-1], run, learning_rate)
        return {"training_loss": sum(terms) / len(terms)}
