import shutil

import pytest

from edgelid import EdgelidError, Engine
from edgelid.api import load_onnx
from edgelid.model import bundle
from edgelid.model.bundle_writer import write_bundle
from edgelid.model.shipped import shipped_models


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(bundle.open_bundle("es-en").path, tmp_path / "modelo ñ")


def graph_of(folder):
    return next(folder.glob("*/*.onnx"))


def edit_index(folder, old, new):
    index = folder / "model.toml"
    assert old in index.read_text("utf-8")
    index.write_text(index.read_text("utf-8").replace(old, new), "utf-8")


def test_a_copied_bundle_gives_the_same_decision(copy, engine, speech):
    audio = speech["es"].samples, speech["es"].rate_hz
    assert Engine.load(copy).identify(*audio) == engine.identify(*audio)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda f: graph_of(f).write_bytes(b"x"), "encoder.onnx does not match its checksum"),
        (lambda f: graph_of(f).unlink(), "encoder.onnx is missing"),
        (lambda f: (f / "model.toml").write_bytes(b"\xff["), "model.toml cannot be read"),
        (lambda f: (f / "model.toml").write_text(""), "damaged"),
        (lambda f: (f / "model.toml").unlink(), "No model at"),
        (lambda f: edit_index(f, "format = 2", "format = 99"), "Upgrade edgelid"),
        (lambda f: edit_index(f, '"encoder-', '"../encoder-'), "lies outside"),
        (
            lambda f: edit_index(f, '"running-log-mel"', '"wavelet"'),
            "No frontend plugin named 'wavelet'",
        ),
    ],
)
def test_damage_is_named_in_one_line(copy, run_edgelid, speech_files, damage, cause):
    damage(copy)
    result = run_edgelid("identify", "--model", copy, speech_files["es"])
    [line] = result.stderr.splitlines()
    assert cause in line
    assert result.returncode == 1


def test_a_link_cannot_lead_out_of_the_bundle(copy, tmp_path):
    graph = graph_of(copy)
    graph.symlink_to(graph.rename(tmp_path / "elsewhere.onnx"))
    with pytest.raises(EdgelidError, match="lies outside"):
        Engine.load(copy)


def test_a_file_without_a_checksum_is_refused(copy):
    edit_index(copy, f'"{graph_of(copy).parent.name}/encoder.onnx"', "# ")
    with pytest.raises(EdgelidError, match="onnx has no checksum"):
        Engine.load(copy)


def test_a_graph_cannot_read_other_files(copy, monkeypatch):
    import onnx

    path = graph_of(copy)
    onnx.save(
        onnx.load(path), path, save_as_external_data=True, location="weights", size_threshold=99_999
    )
    monkeypatch.chdir(path.parent)
    with pytest.raises(Exception, match="weights"):
        load_onnx(path)


def test_an_interrupted_rewrite_leaves_the_old_bundle_whole(copy, tmp_path, monkeypatch):
    old = bundle.open_bundle(copy)
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / "encoder.onnx").write_bytes(b"new")
    new_folders = {**old.stage_folders, "encoder": tmp_path / "new"}
    with monkeypatch.context() as patch:
        patch.setattr("tomli_w.dumps", lambda _: (_ for _ in ()).throw(KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            write_bundle(copy, old.spec, new_folders)
    assert bundle.open_bundle(copy) == old

    write_bundle(copy, old.spec, new_folders)
    assert [graph.read_bytes() for graph in copy.glob("encoder-*/*.onnx")] == [b"new"]
    assert (copy / "recipe.toml").exists()


def test_a_stage_left_out_of_the_folders_is_not_loaded_from_an_unchecked_place(copy, tmp_path):
    folder = graph_of(copy).parent
    lines = (copy / "model.toml").read_text("utf-8").splitlines()
    (copy / "model.toml").write_text("\n".join(line for line in lines if folder.name not in line))
    (copy / "encoder").symlink_to(folder.rename(tmp_path / "elsewhere"))
    with pytest.raises(EdgelidError, match="'encoder' did not load"):
        Engine.load(copy)


def test_a_hidden_file_may_lie_in_a_folder_but_not_lead_out_of_it(copy, tmp_path):
    (graph_of(copy).parent / ".DS_Store").touch()
    Engine.load(copy)
    (graph_of(copy).parent / ".weights").symlink_to(tmp_path)
    with pytest.raises(EdgelidError, match="lies outside"):
        Engine.load(copy)


@pytest.mark.parametrize("name", shipped_models())
def test_a_shipped_model_leaves_no_setting_to_the_code(name):
    model = Engine.load(name).model
    assert model.spec == model.spec_to_store()


def test_shipped_models_hold_each_file_once():
    files = [file for folder in shipped_models().values() for file in folder.glob("*/*.*")]
    assert len(set(map(bundle.sha256_of, files))) == len(files)


def test_a_users_bundle_borrows_nothing(tmp_path):
    fast = bundle.open_bundle("es-en-fast")
    assert fast.path not in fast.stage_folders["encoder"].parents
    write_bundle(tmp_path, fast.spec, fast.stage_folders)
    assert {each.parent for each in bundle.open_bundle(tmp_path).stage_folders.values()} == {
        tmp_path
    }


def test_only_a_shipped_model_can_lend(tmp_path):
    copy = shutil.copytree(bundle.open_bundle("es-en-fast").path, tmp_path / "fast")
    Engine.load(copy)
    edit_index(copy, '= "es-en"', f'= "{shipped_models()["es-en"]}"')
    with pytest.raises(EdgelidError, match="lies outside"):
        Engine.load(copy)
