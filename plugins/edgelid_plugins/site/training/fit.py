"""Fits a probe to a site's clips, then how far to trust it against the original model."""

from collections.abc import Sequence

import numpy as np

from edgelid import api
from edgelid_plugins.classifiers.regression import Regression
from edgelid_plugins.site.correction import (
    SiteSettings,
    correction,
    original_row,
    trust_in,
    vector_of,
)
from edgelid_plugins.site.training.probe import fit_probe
from edgelid_plugins.site.training.task import Task

_MIN_OTHER_CLIPS = 5
"""Fewer cannot stand for every other language."""
_UNHEARD_PRIOR = 0.1
"""How common the languages without clips are taken to be, against each one with clips."""
_UNHEARD_SHARE = 0.4
"""Of `other`, where that has clips, and so a higher prior."""
_BOLDNESS = 1.7
"""A site with no `other` clips seldom hears any, so lowering their odds costs it less."""


def fit_site(
    examples: Sequence[api.Example], languages: Sequence[str], settings: SiteSettings
) -> dict[str, np.ndarray]:
    examples = _learnable(examples)
    columns = [[*languages, api.OTHER].index(example.language) for example in examples]
    heard, labels = np.unique(columns, return_inverse=True)
    weights = np.array([example.clip.weight for example in examples])
    originals, scores = [e.inputs[0] for e in examples], [e.inputs[1:] for e in examples]
    blocks = [np.array([vector_of(one) for one in each]) for each in zip(*scores, strict=True)]
    probe = fit_probe(
        [block for block in blocks if block.size],
        np.eye(len(heard))[labels],
        weights,
        np.array([example.clip.part for example in examples]),
        settings.ridge,
    )
    # A probe is too sure of the clips that it learnt from, so it is weighed on the others.
    likeness = probe.held_out * np.array([[trust_in(each, settings)] for each in scores])
    logs = np.array([original_row(each, languages, settings.min_probability) for each in originals])
    task = Task(correction(logs[:, heard], likeness, settings.spreads), labels, weights)
    is_named, named = heard[labels] < len(languages), heard[heard < len(languages)]
    unheard_weight, known = 0.0, originals[0].keys()
    if known - set(languages):
        spread, min_gain = settings.spreads.unheard, settings.min_gain
        if not known >= set(languages):
            spread, min_gain = settings.spreads.added, 0
        elif is_named.all():
            spread, min_gain = spread * _BOLDNESS, min_gain / _BOLDNESS
        unheard = _unheard_task(logs[is_named], named, weights[is_named], spread)
        [bias] = unheard.shrunk(unheard.fitted(slice(None)), np.zeros(1), min_gain)
        unheard_weight = np.exp(spread * bias)
    return {
        "heard": heard,
        "widths": np.array([block.shape[1] for block in blocks]),
        "centre": probe.centre,
        "probe": probe.weights,
        "weights": _correction_weights(task, settings.min_gain),
        "unheard_weight": np.array(unheard_weight * (1 if is_named.all() else _UNHEARD_SHARE)),
    }


def _learnable(examples: Sequence[api.Example]) -> list[api.Example]:
    spoken = [example for example in examples if example.inputs[0]]
    if sum(e.clip.weight for e in spoken if e.language == api.OTHER) < _MIN_OTHER_CLIPS:
        return [example for example in spoken if example.language != api.OTHER]
    return spoken


def _unheard_task(logs: np.ndarray, named: np.ndarray, weights: np.ndarray, spread: float) -> Task:
    """Its one weight falls as far as the site's own calls are lost to `other`."""
    own = np.logaddexp.reduce(logs[:, named], axis=1) - np.log(len(named))
    # A last, blank example, which no weight affects, tells the fit how common `other` is.
    start = np.vstack([np.column_stack([own, logs[:, -1]]), [0, 0]])
    design = np.zeros((*start.shape, 1))
    design[:-1, 1] = spread
    labels = np.append(np.zeros(len(logs), int), 1)
    weights = np.append(weights, _UNHEARD_PRIOR * weights.sum() / len(named))
    return Task(Regression(start, design), labels, weights)


def _correction_weights(task: Task, min_gain: float) -> np.ndarray:
    best = task.fitted(slice(None))
    if best[-1] < 0:  # likeness to a class is never evidence against it
        best = task.fitted(slice(-1))
    # Sharpness alone cannot reorder the classes, so it is safe.
    return task.shrunk(best, task.fitted(slice(-2, -1)), min_gain)
