"""Libraries as they are shipped: in several files, in folders and gzipped."""

import gzip
import io
import os
import tarfile

import pytest
from small_designs import CLOCKED
from toy_library import toy_library

from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.synthesis import liberty_files, load_library

TOY = toy_library()
BUFFERS, GATES, FLOPS = (toy_library(cells) for cells in (["INV", "BUF"], ["NAND2"], ["DFF"]))


def zipped(text):
    return gzip.compress(text.encode(), mtime=0)


def archive(text):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as tar:
        entry = tarfile.TarInfo("toy.lib")
        entry.size = len(text)
        tar.addfile(entry, io.BytesIO(text.encode()))
    return data.getvalue()


def saved(folder, *contents):
    paths = []
    for n, content in enumerate(contents):
        paths.append(folder / (f"{n}.lib" if isinstance(content, str) else f"{n}.lib.gz"))
        paths[-1].write_bytes(content.encode() if isinstance(content, str) else content)
    return paths


def test_one_file_has_its_own_name_and_key_even_if_gzipped_or_given_twice(toy, tmp_path):
    assert (toy.name, toy.key) == ("toy", digest(TOY))
    plain, packed = saved(tmp_path, TOY, zipped(TOY))
    for given in (packed, str(plain), [plain, packed, plain], tmp_path):
        assert load_library(given) == toy


@pytest.mark.slow
def test_a_library_in_several_files_gives_the_same_figures_in_any_order(measured, toy, tmp_path):
    # Each file has its own units, and its own meaning for the templates' names.
    paths = saved(
        tmp_path,
        zipped(toy_library(["INV", "BUF"], ps_and_ff=True)),
        toy_library(["NAND2"], load_first=True),
        FLOPS,
        toy_library(["DFF"]) + "/* The same cell again. */",
        "library (memories) { nom_voltage : 3.3; cell (RAM) { bus (D) { } } }",
    )
    (tmp_path / "README").write_text("Not Liberty.")
    (tmp_path / "._0.lib").write_bytes(b"\0 from macOS")
    library = load_library(paths)
    assert library == load_library(paths[::-1]) == load_library(tmp_path)
    assert library.name == "toy and 3 more"
    expected = measured(CLOCKED["state machine"], library=toy)
    assert expected.power
    assert measured(CLOCKED["state machine"], library=library) == expected


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        (FLOPS.replace("nom_voltage : 2.0", "nom_voltage : 1.8"), r"1\.8 V"),
        (FLOPS.replace("nom_voltage", "nom_temperature : 125; nom_voltage"), "125 °C"),
        (FLOPS.replace("nom_voltage", "nom_process : 1.2; nom_voltage"), r"process 1\.2"),
        (FLOPS.replace("nom_voltage", "slew_derate_from_library : 0.75; nom_voltage"), "over 80%"),
        (GATES.replace("area : 4", "area : 5"), "describe the cell NAND2 differently"),
        (FLOPS[:900], "not valid Liberty"),
        (zipped(FLOPS)[:-20], "damaged gzip"),
        (zipped(FLOPS)[:30] + bytes(500), "damaged gzip"),
        (archive(FLOPS), "Unpack an archive"),
        (FLOPS.encode("utf-16"), "UTF-8"),
    ],
    ids=range(10),
)
def test_the_file_that_does_not_belong_is_named(tmp_path, last, cause):
    paths = saved(tmp_path, BUFFERS, GATES, last)
    with pytest.raises(InputError, match=cause) as error:
        load_library(paths)
    assert str(paths[-1]) in str(error.value)
    assert "\n" not in str(error.value)


def test_a_part_of_a_library_asks_for_the_rest(tmp_path):
    with pytest.raises(InputError, match=r"0\.lib: .* no NAND or NOR .* several files"):
        load_library(saved(tmp_path, BUFFERS))


def test_a_star_picks_one_corner_from_a_folder_of_several(toy, tmp_path):
    (tmp_path / "toy_tt.lib").write_text(TOY)
    (tmp_path / "toy_ss.lib").write_text(TOY.replace("nom_voltage : 2.0", "nom_voltage : 1.8"))
    assert load_library(tmp_path / "*_tt*") == toy
    with pytest.raises(InputError, match="has no"):
        load_library(tmp_path / "*_ff*")


def test_an_empty_list_does_not_mean_sky130():
    with pytest.raises(InputError, match="is empty"):
        load_library([])


def test_a_folder_without_a_library_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"has no \.lib or \.lib\.gz file"):
        load_library(tmp_path)


def test_a_file_past_the_limit_is_refused(tmp_path):
    [path] = saved(tmp_path, TOY)
    os.truncate(path, 512_000_001)
    with pytest.raises(InputError, match="limit of 512 MB"):
        load_library(path)


def test_the_limit_is_on_all_the_files_once_unzipped(tmp_path, monkeypatch):
    monkeypatch.setattr(liberty_files, "MAX_MEGABYTES", 1)
    # The damaged end shows that reading stops at the limit.
    paths = saved(tmp_path, zipped(" " * 600_000), zipped(" " * 900_000)[:-8])
    with pytest.raises(InputError, match=r"1\.lib\.gz takes the library past the limit of 1 MB"):
        load_library(paths)


def test_a_cache_that_cannot_be_written_is_not_blamed_on_the_library(tmp_path, monkeypatch):
    [path] = saved(tmp_path, TOY)
    monkeypatch.setenv("HWGEN_CACHE", str(path / "cache"))
    with pytest.raises(InputError, match=r"^The cache .* with free space\.$"):
        load_library()
