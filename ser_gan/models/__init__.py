"""The Keras models and their training steps. Importing this package loads TensorFlow."""

from ser_gan.errors import InputError

_REMEDY = "Start the program with KERAS_BACKEND=tensorflow."

try:
    import keras
except (ImportError, ValueError) as error:  # such as a backend that is unknown, or not installed
    cause = str(error).strip().partition("\n")[0]
    raise InputError(f"Keras cannot load its backend ({cause}). {_REMEDY}") from error
if keras.backend.backend() != "tensorflow":
    raise InputError(f"ser-gan's networks cannot run on the Keras backend {keras.backend.backend()}. {_REMEDY}")
