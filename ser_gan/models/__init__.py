"""The Keras models and their training steps. Importing this package loads TensorFlow."""

import os

os.environ.setdefault("KERAS_BACKEND", "tensorflow")
