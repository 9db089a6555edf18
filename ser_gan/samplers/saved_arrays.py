"""The arrays that each kind of sampler needs, so that a file which lacks one is refused when it is opened."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from ser_gan.runtime.stored_fields import Shape, check_shapes


def check_learned(sampler: Any) -> None:
    """Raises an error unless `arrays_` holds all that the sampler samples from."""
    from ser_gan.samplers import cyclegan, sahu, simple, sourced  # they import this module

    arrays, width, classes = sampler.arrays_, sampler.n_features_in_, len(sampler.classes_)
    shapes: dict[str, Shape] = {}
    if any(name.startswith("feasible/") for name in arrays):
        check_shapes(arrays, {"feasible/pairs": (None, 2)}, "i")
        shapes |= {"feasible/low": (width,), "feasible/high": (width,)}
    if isinstance(sampler, sourced.SourcedSampler):
        shapes |= {"offsets": (None, width)}
    if isinstance(sampler, simple._Perturbing):
        check_shapes(arrays, {"labels": (None,)}, "iu")
        if set(arrays["labels"].tolist()) != set(range(classes)):
            raise TypeError("the labels are not those of the classes")
        shapes |= {"scaler": (2, width), "rows": (len(arrays["labels"]), width)}
    elif isinstance(sampler, simple.MeanShiftSampler):
        shapes |= {"scaler": (2, width), "source_scaler": (2, width), "means": (classes, width)}
    elif isinstance(sampler, cyclegan.CycleGANSampler):
        components = (len(arrays["recolouring/directions"]), width)
        shapes |= {"scaler": (2, width), "source_scaler": (2, width), "recolouring/mean": (width,)}
        shapes |= {"recolouring/directions": components, "recolouring/replacements": components}
        for label in range(classes):
            shapes |= _network(f"generator{label}", [width, *sampler.settings.generator_hidden, width])
    elif isinstance(sampler, sahu.AutoEncoderSampler):
        sizes = [width, *sampler.settings.hidden, sampler.code_size]
        shapes |= {"scaler": (2, width)} | _network("encoder", sizes) | _network("decoder", sizes[::-1])
    elif isinstance(sampler, sahu.ConditionalGANSampler):
        sizes = [sahu.PRIOR_SIZE, *sampler._start().settings.hidden[::-1], width]
        shapes |= {"scaler": (2, width)} | _network("decoder", sizes)
    check_shapes(arrays, shapes)


def _network(name: str, sizes: Sequence[int]) -> dict[str, Shape]:
    shapes: dict[str, Shape] = {}
    for number, (inputs, outputs) in enumerate(pairwise(sizes)):
        shapes |= {f"{name}/kernel{number}": (inputs, outputs), f"{name}/bias{number}": (outputs,)}
    return shapes
