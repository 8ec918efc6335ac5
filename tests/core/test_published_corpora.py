import pytest

from edgelid import EdgelidError
from edgelid.corpus.manifest import Clip, read_clips


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


@pytest.mark.parametrize("given", ["es/validated.tsv", "es", "."])
def test_common_voice(tmp_path, given):
    table = (
        "client_id\tpath\tsentence_id\tsentence\tup_votes\taccents\tlocale\tsegment\n"
        'ab12\ta.mp3\t1\t"Hola, dijo\t2\tAndino, Rioplatense\tes\t\n'
        'cd34\tb.mp3\t2\ty se fue."\t2\t\tes\t\n'
    )
    write(tmp_path, {"es/validated.tsv": table, "es/clips/a.mp3": "", "es/clips/rejected.mp3": ""})
    assert read_clips(tmp_path / given) == [
        Clip(tmp_path / "es/clips/a.mp3", "es", "ab12", '"Hola, dijo'),
        Clip(tmp_path / "es/clips/b.mp3", "es", "cd34", 'y se fue."'),
    ]


def test_the_first_common_voice_had_no_locale_or_suffix(tmp_path):
    write(tmp_path, {"cy/dev.tsv": "client_id\tpath\tsentence\n1\ta\tHelo", "cy/clips/a.mp3": ""})
    assert read_clips(tmp_path / "cy/dev.tsv") == [
        Clip(tmp_path / "cy/clips/a.mp3", "cy", "1", "Helo")
    ]


@pytest.mark.parametrize("given", ["{}/dev.tsv", "{}", "."])
@pytest.mark.parametrize(("name", "language"), [("es_419", "es"), ("cmn_hans_cn", "cmn")])
def test_fleurs(tmp_path, given, name, language):
    row = '15\t1002.wav\t"Sí", dijo.\tsí dijo\ts í | d i j o |\t16000\tMALE\n'
    write(tmp_path / name, {"dev.tsv": row, "test.tsv": row, "audio/dev/1002.wav": ""})
    assert read_clips(tmp_path / given.format(name)) == [
        Clip(tmp_path / name / "audio/dev/1002.wav", language, text='"Sí", dijo.')
    ]
    with pytest.raises(EdgelidError, match=r"Unpack test\.tar\.gz"):
        read_clips(tmp_path / name / "test.tsv")


KALDI = {
    "data/train/wav.scp": "r1 audio/day one.wav\nr2 flac -c -d -s audio/b.flac |\n",
    "data/train/segments": "u1 r1 0.50 2.25\nu2\tr2 3 -1\n",
    "data/train/text": "u1 buenos días, torre\nu2\n",
    "data/train/utt2spk": "u1 ana\nu2 bob\n",
    "data/train/utt2lang": "u1 spa\nu2 en\n",
    "audio/day one.wav": "",
    "audio/b.flac": "",
}


@pytest.mark.parametrize("given", ["data/train", "data/train/wav.scp"])
def test_kaldi(tmp_path, given):
    write(tmp_path, KALDI)
    assert read_clips(tmp_path / given) == [
        Clip(tmp_path / "audio/day one.wav", "es", "ana", "buenos días, torre", 0.5, 2.25),
        Clip(tmp_path / "audio/b.flac", "en", "bob", "", 3),
    ]


def test_a_kaldi_folder_may_say_its_language_by_its_name(tmp_path):
    write(tmp_path, {"es/dev/wav.scp": "u1 a.wav", "data/dev/wav.scp": "u1 a.wav"})
    assert read_clips(tmp_path / "es/dev") == [Clip(tmp_path / "es/dev/a.wav", "es")]
    with pytest.raises(EdgelidError, match="does not say its language"):
        read_clips(tmp_path / "data/dev")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("wav.scp", "r1 sph2pipe -f wav -p -c 2 a.sph |", "never run"),
        ("wav.scp", "r1 sox a.wav -t wav - speed 0.9 |", "never run"),
        ("segments", "u1 r9 0 1", "u1 is no segment"),
        ("utt2lang", "u1 es", "lacks u2"),
    ],
)
def test_a_fault_in_a_kaldi_folder_is_named(tmp_path, name, text, cause):
    write(tmp_path, KALDI | {f"data/train/{name}": text})
    with pytest.raises(EdgelidError, match=cause):
        read_clips(tmp_path / "data/train")
