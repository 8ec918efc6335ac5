"""What the recognizers that learn from transcripts have in common."""

from abc import ABC

from msgspec import field

from edgelid import api


class TranscribedRecognizer(api.Recognizer, ABC):
    class Settings(api.Settings):
        languages: tuple[str, ...] = ()
        """Learn only these; all of the model's by default."""
        lexicon: dict[str, str] = field(default_factory=dict)
        """A pronouncing lexicon file by language, to use instead of espeak-ng."""

    settings: Settings

    def __init__(self, settings: Settings, languages: tuple[str, ...], rate_hz: int) -> None:
        super().__init__(settings, languages, rate_hz)
        for language in set(settings.languages) - set(languages):
            raise api.EdgelidError(
                f"A recognizer is set to {language!r}, which is not among the model's languages. "
                + api.suggest(language, languages)
            )
        self.own_languages = settings.languages or languages

    def lexicon(self, data: api.TrainingSet) -> "api.Lexicon":
        return api.Lexicon(self.settings.lexicon, data.recipe_folder)
