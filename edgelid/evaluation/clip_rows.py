"""An evaluation as CSV with a row per clip, which is also a manifest."""

from collections.abc import Iterable, Iterator

from edgelid.corpus.clip import Clip
from edgelid.evaluation.trial import Trial
from edgelid.text.csv_rows import Cell, absolute_name, csv_line


def clip_rows(trials: Iterable[Trial]) -> Iterator[bytes]:
    for number, row in enumerate(map(_row, trials)):
        if not number:
            yield f"{','.join(row)}\n".encode()
        yield csv_line(row.values())


def _row(trial: Trial) -> dict[str, Cell]:
    clip, decision = trial.clip or Clip(trial.path, trial.truth), trial.decision
    return {
        "path": absolute_name(clip.path),
        "language": clip.language,
        "start_s": clip.start_s if clip.start_s or clip.end_s else None,
        "end_s": clip.end_s,
        "labelled_by": clip.labelled_by,
        "speaker": clip.speaker,
        "set": trial.set_name,
        "truth": trial.truth,
        "answer": trial.answer,
        "mistake": trial.mistake,
        "is_error": int(trial.choice != trial.truth) if trial.is_known_language else None,
        "likeliest": decision.likeliest,
        "confidence": round(decision.confidence, 4) if decision.probabilities else None,
        "truth_probability": round(trial.truth_probability, 4),
        "judged_s": round(trial.duration_s, 2),
        "snr_db": None if trial.snr_db is None else round(trial.snr_db, 1),
    }
