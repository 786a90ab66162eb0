import shutil
import sys
import zipfile
from unicodedata import normalize

import numpy as np
import pandas as pd
import pillow_heif
import pytest
from PIL import ExifTags, Image

from linkwise import LinkwiseError, Project, load_model
from linkwise.core.data import display, pictures
from linkwise.core.data.features.pretrained import IMAGE_ENCODER, TEXT_ENCODER
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.model import encoders
from linkwise.core.records import no_progress

from ..in_memory import build, features, look, new_features


def nearest_is_of_the_same_kind(vectors, kinds):
    distances = np.linalg.norm(vectors[:, None] - vectors, axis=2) + np.diag([np.inf] * len(kinds))
    return np.array_equal(np.asarray(kinds)[distances.argmin(1)], kinds)


@pytest.mark.slow
def test_the_real_text_encoder_clusters_texts_and_labels_new_ones(tmp_path, sentences):
    project = Project.create(tmp_path / "p", sentences, clusters=2, label="topic")
    project.refine()
    assert project.scores()["acc"] == 1
    project.save_model(tmp_path / "model")
    # These share no telling word with the project's texts.
    new = ["Bake bread in an oven", "Someone charged me twice for one purchase"]
    assert load_model(tmp_path / "model").predict(new).tolist() == project.labels()[:2].tolist()
    assert [set(project.similar(each, 12) % 2) for each in new] == [{0}, {1}]


def test_the_end_of_a_long_text_counts_and_the_user_is_told():
    start = "Nothing of note happened on that day. " * 40
    endings = ["The bank declined my card payment. " * 40, "Fry the onions in butter. " * 40]
    reader = encoders.PretrainedEncoders("cpu", no_progress)
    long = reader.texts(TEXT_ENCODER, [start + ending for ending in endings], 2)
    short = reader.texts(TEXT_ENCODER, ["bank card", "onions and butter"], 2)
    assert (long @ short.T).argmax(0).tolist() == [0, 1]
    assert long[0] @ long[1] < 0.9
    assert "(2) were read in parts" in reader.notes[0]


def test_an_encoder_may_be_a_folder_and_a_wrong_one_names_the_way_out(tmp_path, sentences):
    encoders._text_network(TEXT_ENCODER)._model.save(str(tmp_path / "saved"))
    expected = features(sentences, "topic")
    np.testing.assert_allclose(
        features(sentences, "topic", text_encoder=tmp_path / "saved"), expected, atol=1e-3
    )
    (tmp_path / "empty").mkdir()
    with pytest.raises(LinkwiseError, match=r'could not be loaded(.|\n)*"tfidf"'):
        build(sentences, text_encoder=tmp_path / "empty")


def test_tfidf_tells_topics_apart_and_reads_scripts_without_spaces(sentences):
    dataset = build(sentences, "topic", text_encoder="tfidf")
    assert nearest_is_of_the_same_kind(dataset.features.values, sentences["topic"])
    np.testing.assert_allclose(
        new_features(dataset, sentences[:5]), dataset.features.values[:5], atol=1e-5
    )
    chinese = ["我的卡被拒绝了", "用黄油炒洋葱", "银行拒绝我的卡", "洋葱先用油炒"]
    assert nearest_is_of_the_same_kind(features(chinese, text_encoder="tfidf"), [0, 1, 0, 1])


def test_a_folder_of_texts_lists_what_it_cannot_read_and_goes_on(tmp_path, save, sentences):
    for number, (text, topic) in enumerate(sentences.to_numpy()):
        save(text, f"texts/{topic}/{number}.txt")
    save("Crème brûlée", "texts/cooking/old.TXT", "cp1252")
    save("x", "texts/.DS_Store")
    save("x", "texts/scan.pdf")
    source, found = look(tmp_path / "texts")
    assert (len(source), found.learned) == (24, {"text": "text"})
    assert source.notes[0].splitlines()[0].startswith("2 files could not be used")
    assert "cooking/old.TXT: not UTF-8" in source.notes[0]
    assert len(look(tmp_path / "texts", encoding="cp1252")[0]) == 25


@pytest.mark.slow
def test_the_real_image_encoder_clusters_a_folder_by_its_subfolders(tmp_path, photos):
    project = Project.create(tmp_path / "p", photos, clusters=2, label="folder")
    project.refine()
    assert project.scores()["acc"] == 1
    workspace = Workspace(tmp_path / "p")
    assert workspace.data().survey.plan.image_encoder == IMAGE_ENCODER
    assert workspace.thumbnail(0).startswith("data:image/jpeg")
    assert project.predict(photos / "stripes").tolist() == project.labels()[8:].tolist()


def test_a_zip_and_a_column_of_paths_give_what_the_folder_does(tmp_path, photos):
    expected = features(photos, image_encoder="pixels")
    folder = shutil.copytree(photos, tmp_path / "photos")
    archive = shutil.make_archive(tmp_path / "all", "zip", tmp_path, "photos")
    paths = look(photos)[0].column("file").text
    pd.DataFrame({"photo": paths.str.replace("/", "\\")}).to_csv(folder / "t.csv", index=False)
    with_table = shutil.make_archive(tmp_path / "table", "zip", folder)
    for data in (archive, folder / "t.csv", with_table, pd.DataFrame({"p": f"{folder}/" + paths})):
        np.testing.assert_array_equal(features(data, image_encoder="pixels"), expected)


def test_small_uniform_images_are_pixels_with_no_download(tmp_path):
    stack = np.random.default_rng(0).integers(256, size=(5, 12, 9), dtype=np.uint8)
    for number, pixels in enumerate(stack):
        Image.fromarray(pixels).save(tmp_path / f"{number}.png")
    dataset = build(tmp_path)
    assert tuple(dataset.features.recipe.shape) == (12, 9)
    np.testing.assert_allclose(dataset.features.values, features(stack), atol=1e-5)


def test_every_mode_and_rotation_gives_the_picture_that_a_viewer_shows(tmp_path):
    shown = np.full((40, 24), 255, np.uint8)
    shown[:16, :8], shown[24:] = 0, 128
    image, turned = Image.fromarray(shown), Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    image.rotate(90, expand=True).save(tmp_path / "turned.jpg", exif=turned, quality=100)
    image.convert("CMYK").save(tmp_path / "print.tiff")
    image.convert("P").save(tmp_path / "palette.gif")
    Image.fromarray(shown.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    Image.fromarray(np.dstack([shown * 0] * 3 + [255 - shown])).save(tmp_path / "clear.png")
    copies = list(pictures.each_picture(look(tmp_path)[0].pictures, "file"))
    assert len(copies) == 5
    for copy in copies:
        np.testing.assert_allclose(np.asarray(copy, float), np.dstack([shown] * 3), atol=3)


def test_white_ink_on_transparency_looks_like_black_ink(tmp_path):
    alpha = np.zeros((20, 20), np.uint8)
    alpha[4:16, 4:9], alpha[4:16, 9] = 255, 100
    white = np.full_like(alpha, 255)
    layers = {"black": [0 * white] * 3, "white": [white] * 3, "grey": [white]}
    for name, colours in layers.items():
        Image.fromarray(np.dstack([*colours, alpha])).save(tmp_path / f"{name}.png")
    palette = Image.fromarray(alpha).convert("P")
    palette.putpalette([255] * 768)
    palette.save(tmp_path / "palette.png", transparency=bytes(range(256)))
    array, _ = look(np.stack([np.dstack([white] * 3 + [alpha])] * 3))
    shown = [*pictures.each_picture(look(tmp_path)[0].pictures, "file")]
    shown.append(display.picture(array, 0, display.levels(array)))
    assert len(shown) == 5
    for each in shown:
        np.testing.assert_allclose(np.asarray(each, float), np.dstack([255 - alpha] * 3), atol=2)


def test_white_beside_other_ink_or_with_nothing_cut_out_stays_white(tmp_path):
    card = np.full((20, 20, 4), 255, np.uint8)
    Image.fromarray(card).save(tmp_path / "blank.png")
    card[:2, :, 3], card[10, 10, :3] = 0, 0
    Image.fromarray(card).save(tmp_path / "dot.png")
    copies = pictures.each_picture(look(tmp_path)[0].pictures, "file")
    assert [np.sum(np.asarray(each.convert("L")) < 255) for each in copies] == [0, 1]


def test_unreadable_images_are_listed_and_the_rest_go_on(tmp_path, photos):
    folder = shutil.copytree(photos, tmp_path / "photos")
    (folder / "cut.png").write_bytes((photos / "discs" / "02.png").read_bytes()[:200])
    (folder / "fake.jpg").write_text("no image")
    (folder / "huge.pgm").write_bytes(b"P5 20000 20000 255 ")
    project = Project.create(tmp_path / "p", folder, image_encoder="pixels")
    assert len(project) == 16
    assert project.notes[0].splitlines()[1:] == [
        "cut.png: damaged",
        "fake.jpg: not an image",
        "huge.pgm: over the limit of 150 million pixels",
    ]


def test_a_table_that_names_no_images_does_not_stand_in_their_way(tmp_path, photos):
    folder = shutil.copytree(photos, tmp_path / "photos")
    for content in ("x,y\n1,2\n", 'x,y\n"1,2\n'):
        (folder / "notes.csv").write_text(content)
        source, _ = look(folder)
        assert len(source) == 16
        assert "notes.csv" in source.notes[-1]


def test_no_path_link_or_archive_entry_reaches_outside_its_folder(tmp_path, photos):
    folder, secret = shutil.copytree(photos, tmp_path / "photos"), tmp_path / "secret.png"
    shutil.copy(photos / "discs" / "02.png", secret)
    (folder / "link.png").symlink_to(secret)
    assert "link.png: outside the folder" in look(folder)[0].notes[0]

    outside = ["../secret.png", str(secret), "link.png", "discs/../../secret.png"]
    paths = ["discs/00.JPG", "stripes/01.JPG", *outside]
    pd.DataFrame({"photo": paths}).to_csv(folder / "t.csv", index=False)
    dataset = build(folder / "t.csv", image_encoder="pixels")
    copies = pictures.each_picture(dataset.source.pictures, "photo")
    assert [copy is not None for copy in copies] == [True] * 2 + [False] * 4
    assert dataset.notes[0].count("outside the folder") == 4

    with zipfile.ZipFile(folder / "z.zip", "w") as archive:
        for name in ("fine.png", "../up.png", f"{tmp_path}/absolute.png"):
            archive.writestr(name, secret.read_bytes())
    before = set(tmp_path.rglob("*"))
    assert look(folder / "z.zip")[0].column("file").text.tolist() == ["fine.png"]
    assert set(tmp_path.rglob("*")) == before


def brightest(source, column="file"):
    return [int(np.max(copy)) for copy in pictures.each_picture(source.pictures, column)]


def test_deep_images_share_one_scale_that_later_ones_keep(tmp_path):
    for folder, peaks in {"first": [400, 2000, 4000], "later": [400, 9000]}.items():
        (tmp_path / folder).mkdir()
        for peak in peaks:
            pixels = np.linspace(0, peak, 64).reshape(8, 8).astype(np.uint16)
            Image.fromarray(pixels).save(tmp_path / folder / f"{peak:05}.tif")
    project = Project.create(tmp_path / "p", tmp_path / "first", image_encoder="pixels")
    project.append(tmp_path / "later")
    assert brightest(project._store.data().source) == [25, 125, 249, 25, 255]
    assert "Values over 4095 count as white" in project.notes[0]
    dataset = build(tmp_path / "first", image_encoder="pixels")
    np.testing.assert_allclose(
        new_features(dataset, tmp_path / "later")[0], dataset.features.values[0], atol=1e-5
    )


def test_further_pages_get_a_note(tmp_path):
    pages = [Image.new("L", (8, 8), shade) for shade in (10, 200)]
    for name in ("a.tif", "b.gif", "phone.jpg"):
        kind = "MPO" if name == "phone.jpg" else None
        pages[0].save(tmp_path / name, kind, save_all=True, append_images=pages[1:])
    source, _ = look(tmp_path)
    assert brightest(source) == [10, 10, 10]
    assert "first page or frame is used of 2 files: a.tif, b.gif." in source.notes[0]


def test_heic_is_read_or_the_message_gives_the_install_command(tmp_path, monkeypatch):
    pillow_heif.from_pillow(Image.new("RGB", (16, 16), (200, 0, 0))).save(tmp_path / "a.HEIC")
    assert brightest(look(tmp_path)[0]) == [pytest.approx(200, abs=5)]
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(LinkwiseError, match="pip install pillow-heif"):
        look(tmp_path)


def test_images_held_as_bytes_give_what_their_files_do(tmp_path, photos):
    paths = [photos / name for name in look(photos)[0].column("file").text]
    contents = [path.read_bytes() for path in paths]
    hub = pd.DataFrame({"image": [{"bytes": each, "path": None} for each in contents]})
    hub.to_parquet(tmp_path / "t.parquet")
    expected = features(photos, image_encoder="pixels")
    for data in (tmp_path / "t.parquet", hub, pd.DataFrame({"image": contents})):
        np.testing.assert_array_equal(features(data, image_encoder="pixels"), expected)
    project = Project.create(tmp_path / "p", hub.assign(x=np.arange(16) / 3), ignore=["image"])
    project.revise(roles={"image": "image", "x": "ignored"}, image_encoder="pixels")
    assert len(Project.open(tmp_path / "p")._store.data().source.pictures) == 16
    project.append(pd.DataFrame({"image": [hub["image"][0], {"bytes": b"no", "path": "x.png"}]}))
    assert project.notes[0].endswith('Column "image", row 1: not an image')


def test_names_from_a_mac_are_those_that_it_showed(tmp_path, photos, save):
    class Unmarked(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(), self.flag_bits

    name, content = "thé/café.png", (photos / "discs" / "02.png").read_bytes()
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        for each in (normalize("NFD", name), "tea/a.png"):
            archive.writestr(Unmarked(each), content)
            (tmp_path / "in" / each).parent.mkdir(parents=True)
            (tmp_path / "in" / each).write_bytes(content)
    for files in (tmp_path / "t.zip", tmp_path / "in"):
        assert look(files)[0].column("folder").text.tolist() == ["tea", "thé"]
        source, _ = look(save(f"photo\n{name}\n{name}\n"), image_folder=files)
        assert source.with_pictures(["photo"], no_progress).notes == []
