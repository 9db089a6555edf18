"""CycleGAN data augmentation for speech emotion recognition."""
