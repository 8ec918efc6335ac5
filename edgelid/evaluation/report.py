"""An evaluation as one HTML page that needs no other file and no network."""

import base64
import io
from collections.abc import Callable, Iterable, Sequence
from html import escape
from importlib import resources
from string import Template
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from edgelid.corpus.clip import Clip
from edgelid.evaluation import figures, plots
from edgelid.evaluation.summary import Summary
from edgelid.evaluation.summary_text import notes, tables
from edgelid.evaluation.trial import Trial
from edgelid.evaluation.worst_clips import playable_wav, worst_trials
from edgelid.model.spec import ModelSpec

_CLIP_HEADINGS = ["Clip", "Set", "Mistake", "Label", "Answer", "Length", "SNR", "Audio"]
_PLOT_STYLE: Any = {
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "grid.alpha": 0.25,
    "text.parse_math": False,
}


def report_html(trials: Sequence[Trial], summary: Summary, spec: ModelSpec, subject: str) -> str:
    """`subject` says what was measured: the model and the options."""
    offered = {name for trial in trials for name in trial.decision.probabilities}
    candidates = [*figures.commonest_truths(trials), *spec.languages]
    language = next((name for name in candidates if name in offered), spec.languages[0])
    accuracy_plots = [
        _plot("DET curve", plots.draw_det, trials),
        _plot("Calibration", plots.draw_calibration, trials),
        _plot("Error against duration", plots.draw_errors, summary.error_by_duration),
        _plot("Error against estimated SNR", plots.draw_errors, figures.error_by_snr(trials)),
    ]
    score_plots = [
        _plot(title, plots.draw_histogram, scores)
        for title, scores in plots.scores_to_plot(trials, language).items()
    ]
    worst_rows = [_clip_row(trial, spec.rate_hz) for trial in worst_trials(trials)]
    page = Template(resources.files(__package__).joinpath("report.html").read_text("utf-8"))
    return page.substitute(
        subject=escape(f"{subject}: {summary.clips} clips"),
        notes="".join(f'<p class="note">{escape(note)}</p>' for note in notes(summary)),
        tables="".join(
            _table(t.headings, [map(escape, r) for r in t.rows], t.is_numeric)
            for t in tables(summary)
        ),
        accuracy_plots="".join(accuracy_plots),
        score_plots="".join(score_plots),
        worst_clips=_table(_CLIP_HEADINGS, worst_rows, False) if worst_rows else "<p>None.</p>",
    )


def _plot(title: str, draw: Callable[..., None], data: object) -> str:
    with matplotlib.rc_context(_PLOT_STYLE):
        figure = Figure(figsize=(5, 3.4))
        figure.subplots_adjust(left=0.15, bottom=0.17, right=0.98, top=0.97)
        axes = figure.add_subplot()
        draw(axes, data)
        if axes.get_legend_handles_labels()[0]:
            axes.legend()
        body = "<p>These clips cannot show this.</p>"
        if axes.has_data():
            svg = io.BytesIO()
            figure.savefig(svg, format="svg")
            body = f'<img alt="{escape(title)}" src="{_uri("image/svg+xml", svg.getvalue())}">'
    return f"<figure><figcaption>{escape(title)}</figcaption>{body}</figure>"


def _clip_row(trial: Trial, rate_hz: int) -> list[str]:
    snr = "" if trial.snr_db is None else f"{trial.snr_db:.0f} dB"
    name = "/".join(trial.path.parts[-2:])  # the rest may name the user's home
    clip = trial.clip or Clip(trial.path, trial.truth)
    name += f" at {clip.start_s:.2f} s" if clip.start_s else ""
    label = clip.language + ", a model's" * trial.is_labelled_by_model
    cells = [name, trial.set_name, trial.mistake or "", label, trial.decision.summary()]
    cells += [f"{trial.duration_s:.1f} s", snr]
    player = f'<audio controls src="{_uri("audio/wav", playable_wav(trial, rate_hz))}"></audio>'
    return [*map(escape, cells), player]


def _table(headings: Iterable[str], html_rows: Iterable[Iterable[str]], is_numeric: bool) -> str:
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    rows = ("".join(f"<td>{cell}</td>" for cell in row) for row in html_rows)
    body = "".join(f"<tr>{row}</tr>\n" for row in rows)
    kind = "numbers" if is_numeric else "words"
    return f'<div class="table"><table class="{kind}"><tr>{head}</tr>\n{body}</table></div>'


def _uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
