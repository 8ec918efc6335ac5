"""Both papers' tables, with their printed figures, and the experiment behind each row of ours."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from tools.paper_tables.cordoba import Experiment, PhoneSystem
from tools.paper_tables.fernandez import WordSystem

Figures = tuple[float, ...]


@dataclass(frozen=True)
class Systems:
    phones: PhoneSystem
    words: WordSystem


@dataclass(frozen=True)
class Row:
    label: str
    paper: Figures
    """Empty where the paper prints none."""
    measure: Callable[[Systems], Figures]


@dataclass(frozen=True)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: list[Row]
    """The first is the one that the others are meant to improve on."""
    compared: int = 0
    """The column that gains are taken from."""
    summed_up_by: tuple[str, ...] = ()
    """The rows whose gains stand for the table; by default all."""


def _swept(title: str, *rows: tuple[str, Figures, Experiment], **options: Any) -> Table:
    def row(label: str, paper: Figures, experiment: Experiment) -> Row:
        return Row(label, paper, lambda systems: systems.phones.sweep(experiment))

    return Table(title, ("Average", "Minimum"), [row(*each) for each in rows], **options)


def _by_language(title: str, *rows: Row) -> Table:
    return Table(title, ("es", "en", "All"), list(rows), compared=2)


def _pprlm(systems: Systems) -> Figures:
    return systems.phones.judge.errors(systems.phones.classifier(_BASE)((0.1, 0.4, 0.5)))


def _reweighted(factor: float) -> Row:
    paper = _TOTAL.paper if factor == 1 else ()
    return Row(f"LM weight × {factor:g}", paper, lambda systems: systems.words.reweighted(factor))


_BASE = Experiment()
_LOG = Experiment(interpolation="log")
_VARIABLE = replace(_LOG, mean_divisor=6.0)
_SILENCE = replace(_VARIABLE, silence=True)
_GAUSSIAN = replace(_SILENCE, classifier="differential")
_MIXTURES = {
    (1, 1): (4.69, 3.67), (2, 1): (4.35, 3.52), (2, 2): (4.14, 3.31), (3, 1): (4.01, 3.24),
    (3, 2): (4.12, 3.23), (3, 3): (4.06, 3.31), (4, 1): (4.15, 3.38), (4, 2): (4.20, 3.16),
    (4, 3): (4.08, 3.17), (4, 4): (4.09, 3.31),
}  # fmt: skip
_TOTAL = Row("Total score", (0.4, 6.2, 3.1), lambda s: s.words.highest("total"))

CORDOBA = [
    _swept(
        "Section 4.1: data for the n-grams",
        ("A seventh of the half", (), replace(_BASE, lm_share=1 / 7)),
        ("The whole half", (8.27, 6.80), _BASE),
    ),
    _swept(
        "Table 2: smoothing and additive factors",
        ("None, linear", (8.27, 6.80), _BASE),
        ("None, in logs", (), _LOG),
        ("Katz, linear", (), replace(_BASE, smoothing="katz")),
        ("Kneser-Ney, linear", (), replace(_BASE, smoothing="kneser-ney")),
        ("Fixed factor", (7.95, 6.27), replace(_LOG, additive=(0.01, 0.01, 0.01))),
        ("Factor per order", (7.70, 5.84), replace(_LOG, additive=(0.027, 0.04, 0.08))),
        ("Variable factor", (6.26, 4.46), _VARIABLE),
    ),
    _swept(
        "Table 3: random selection",
        ("Split by speaker", (6.26, 4.46), _VARIABLE),
        ("Split by sentence", (5.24, 4.24), replace(_VARIABLE, by_sentence=True)),
    ),
    _swept(
        "Table 4: silence",
        ("Variable factor", (5.24, 4.24), _VARIABLE),
        ("Silence tokens", (5.03, 3.92), _SILENCE),
    ),
    _swept(
        "Tables 5 and 7: classifiers without an additive factor",
        ("Score average", (8.27, 6.80), _BASE),
        ("Bias removal", (6.98, 5.5), replace(_BASE, classifier="unbiased")),
        ("Gaussian, basic vector", (11.43, 7.7), replace(_BASE, classifier="basic")),
        ("Gaussian, individual vector", (10.94, 7.7), replace(_BASE, classifier="individual")),
        ("Gaussian, differential vector", (5.82, 4.3), replace(_BASE, classifier="differential")),
    ),
    _swept(
        "Table 8: classifiers with the variable factor and silence",
        ("Score average", (5.03, 3.92), _SILENCE),
        ("Bias removal", (), replace(_SILENCE, classifier="unbiased")),
        ("Gaussian after the variable factor", (5.63, 3.71), _GAUSSIAN),
        ("The same, as a likelihood", (), replace(_GAUSSIAN, measure="likelihood")),
        compared=1,  # the paper says that these averages cannot be compared
    ),
    _swept(
        "Table 9: the acoustic stream",
        ("Gaussian", (5.42, 3.74), _GAUSSIAN),
        ("Acoustic stream", (4.69, 3.67), replace(_GAUSSIAN, acoustic_gaussians=1)),
    ),
    _swept(
        "Table 10: mixtures, for the PPRLM and the acoustic stream",
        *(
            (
                f"{lm} and {acoustic} Gaussians",
                paper,
                replace(_GAUSSIAN, measure="likelihood", gaussians=lm, acoustic_gaussians=acoustic),
            )
            for (lm, acoustic), paper in _MIXTURES.items()
        ),
        summed_up_by=("3 and 1 Gaussians", "4 and 2 Gaussians"),
    ),
]

FERNANDEZ = [
    _by_language(
        "Section 4.1: comparing scores",
        Row("PPRLM", (3.8, 10.9, 7.4), _pprlm),
        replace(_TOTAL, label="Words, total score"),
        Row("Words, linguistic score", (11.9, 4.8, 8.6), lambda s: s.words.highest("linguistic")),
        Row("Words, acoustic score", (1.0, 12.6, 6.5), lambda s: s.words.highest("acoustic")),
    ),
    _by_language(
        "Figure 2: the LM weight", *map(_reweighted, (1, 0, 0.25, 0.5, 0.75, 1.5, 2, 3, 5))
    ),
    _by_language(
        "Table 2: the Bayesian classifier",
        _TOTAL,
        Row("Bayesian, priors", (0.4, 3.1, 1.7), lambda s: s.words.bayesian("total", priors=True)),
        Row("Bayesian, no priors", (0.4, 2.9, 1.6), lambda s: s.words.bayesian("total")),
        Row(
            "No priors, frames per word", (), lambda s: s.words.bayesian("total", "frames_per_word")
        ),
    ),
]
