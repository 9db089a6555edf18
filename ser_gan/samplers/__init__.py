"""Every source of synthetic rows. `base.Sampler` is their interface, in the style of scikit-learn."""

from ser_gan.runtime.registry import Registry

SAMPLERS = Registry(
    __name__,
    {
        "smote": "perturbing:SMOTESampler",
        "mixup": "perturbing:MixupSampler",
        "noise": "perturbing:NoiseSampler",
        "aae": "sahu:AutoEncoderSampler",
        "cgan": "sahu:ConditionalGANSampler",
        "self_training": "self_training:SelfTrainingSampler",
        "mean_shift": "mean_shift:MeanShiftSampler",
        "cyclegan": "cyclegan:CycleGANSampler",
        "borrowed": "borrowed:BorrowedSampler",
        "borrowed_cyclegan": "borrowed:BorrowedCycleGANSampler",
    },
)
__getattr__ = SAMPLERS.export
