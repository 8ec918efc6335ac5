"""What the page is told of the recordings."""

import os
import uuid
from collections.abc import Sequence
from typing import Any

from edgelid.decision import Status, percent
from edgelid.engine.file_job import FileJob
from edgelid.review.folder import ReviewFolder
from edgelid.review.recording import Cut, Recording
from edgelid.text.csv_rows import absolute_name, is_listable
from edgelid.text.printable import printable


def page_data(
    recordings: Sequence[Recording], job: FileJob, model_name: str, folder: ReviewFolder
) -> dict[str, Any]:
    # Where a manifest could not lead back to what was heard, it names the page's own audio.
    is_read_plainly = job.channel is None and job.raw is None
    paths = [recording.path.absolute() for recording in recordings]
    common_folder = os.path.commonpath([path.parent for path in paths])
    return {
        "id": uuid.uuid4().hex,
        "model": model_name,
        "languages": [name for name in job.engine.languages if name in job.engine.policy.answers],
        "audio_folder": absolute_name(folder.audio),
        "recordings": [
            {
                "name": printable(str(path.relative_to(common_folder))),
                "path": absolute_name(path) if is_read_plainly and is_listable(path) else None,
                "duration_s": round(recording.duration_s, 2),
                "transmissions": [_transmission(cut) for cut in recording.cuts],
            }
            for path, recording in zip(paths, recordings, strict=True)
        ],
    }


def _transmission(cut: Cut) -> dict[str, Any]:
    decision = cut.decision
    guess = decision.likeliest or Status.NO_SPEECH.value
    return {
        "id": cut.id,
        "start_s": round(decision.start_s, 2),
        "end_s": round(decision.end_s, 2),
        "answer": decision.status.value if decision.status is Status.UNCERTAIN else guess,
        "guess": guess,
        "confidence": round(decision.confidence, 4) if decision.probabilities else None,
        "percent": percent(decision.confidence) if decision.probabilities else "",
        "levels": cut.levels,
    }
