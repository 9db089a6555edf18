"""Times our code beside a plain Keras baseline and the machine's matrix-multiply limit."""
