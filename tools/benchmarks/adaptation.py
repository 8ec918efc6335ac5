"""Adapt to stand-in sites over many random splits, and judge on the clips that were kept back.

Each figure is a mean over the splits. Where `adapt` would write nothing, the stock model counts.
"""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import click

from edgelid.adaptation.comparison import Verdict, is_missed, misses
from edgelid.adaptation.driver import Adaptation
from edgelid.adaptation.scored_clip import ScoredClip
from edgelid.adaptation.site_clips import SiteClips
from edgelid.adaptation.starting_model import shipped_model_for
from edgelid.corpus.manifest import Clip
from edgelid.decision import OTHER
from edgelid.evaluation.figures import grouped
from edgelid.evaluation.trial import Trial
from edgelid.model.bundle import open_bundle
from tools.benchmarks.adaptation_sites import Site, sites

Heard = dict[Path, ScoredClip | None]


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--splits", default=20, show_default=True)
@click.option("--site", "chosen", multiple=True, help="Only these sites.")
@click.option("--model", help="Start from this one, whatever the languages.")
def main(corpus: Path, splits: int, chosen: Sequence[str], model: str | None) -> None:
    heard = defaultdict[str, Heard](dict)
    with tempfile.TemporaryDirectory() as workspace:
        for site in sites(corpus, Path(workspace)):
            if site.name in chosen or not chosen:
                name = model or shipped_model_for(SiteClips.of(site.clips).languages)
                measure(site, name, splits, heard[name], Path(workspace))


def measure(site: Site, model: str, splits: int, heard: Heard, workspace: Path) -> None:
    adaptation = Adaptation(open_bundle(model), "site", SiteClips.of(site.clips), [], workspace)
    new = [clip for clip in (*site.clips, *site.spare, *site.foreign) if clip.path not in heard]
    for clip, outcome in zip(new, adaptation.score_clips(new), strict=True):
        heard[clip.path] = outcome if isinstance(outcome, ScoredClip) else None

    def scored(clips: Sequence[Clip]) -> list[ScoredClip]:
        return [replace(entry, clip=clip) for clip in clips if (entry := heard[clip.path])]

    def judge(clips: Sequence[Clip], verdict: Verdict) -> tuple[Sequence[Trial], Sequence[Trial]]:
        unseen = adaptation.compare([(c, adaptation.back_end.answer(c)) for c in scored(clips)])
        return unseen.before, unseen.before if verdict is Verdict.HARMS else unseen.after

    shares = defaultdict[str, tuple[list[float], list[float]]](lambda: ([], []))
    verdicts, printed, covered = Counter[str](), [], 0
    for fitted, judged in map(site.split, range(splits)):
        comparison = adaptation.cross_validate(scored(fitted))
        verdicts[(verdict := comparison.verdict()).name.lower()] += 1
        adaptation.back_end.fit(scored(fitted))
        unseen, foreign = judge(judged, verdict), judge(site.foreign, verdict)
        for side in (0, 1):
            for name, share in _shares(unseen[side], foreign[side]).items():
                shares[name][side].append(share)
        kept = comparison.before if verdict is Verdict.HARMS else comparison.after
        expected = comparison.expected_misses(kept)
        printed.append((expected.share, expected.low, expected.high))
        covered += expected.low <= misses(unseen[1]).share <= expected.high

    silent = sum(heard[clip.path] is None for clip in site.clips)
    print(f"\n{site.name}, from {model}; {silent} of {len(site.clips)} clips gave no speech")
    for name, (stock, adapted) in shares.items():
        print(f"  {name:26} {fmean(stock):6.1%} -> {fmean(adapted):6.1%}")
    figure, low, high = map(fmean, zip(*printed, strict=True))
    print(f"  printed {figure:.1%} ({low:.1%} to {high:.1%}); held in {covered} of {splits} splits")
    print(" ", ", ".join(f"{name}: {count}" for name, count in verdicts.most_common()), flush=True)


def _shares(trials: Sequence[Trial], foreign: Sequence[Trial]) -> dict[str, float]:
    classes = dict(sorted(grouped(trials, lambda trial: trial.truth).items()))
    named = [group for name, group in classes.items() if name != OTHER]
    return {
        "wrong or unanswered": misses(trials).share,
        "wrong": fmean(
            fmean(bool(t.decision.language) and is_missed(t) for t in group)
            for group in classes.values()
        ),
        "balanced error": fmean(fmean(t.choice != t.truth for t in group) for group in named),
        **{f"{name} right": 1 - misses(group).share for name, group in classes.items()},
        "further languages named": misses(foreign).share,
    }


if __name__ == "__main__":
    main()
