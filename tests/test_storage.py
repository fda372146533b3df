import os
import pickle
import stat
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rbflab import KERNELS, Network, RBFRegressor

VERSION_1 = Path(__file__).parent / "stored" / "version_1.npz"
VERSION_2 = VERSION_1.with_name("version_2.npz")
OLD, NEW = Network([0], 1, [1]), Network([0], 1, [2])
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


def test_a_version_1_file_still_opens():
    network = Network.load(VERSION_1)
    x = np.array([1.5, 30.0])
    t = np.sqrt(3) * np.linalg.norm((x - [[0, 10], [1, 20], [2, 40]]) / [0.5, 25], axis=1)
    units = (1 + t) * np.exp(-t) @ [[1, -1], [2, 0.5], [-3, 4]]
    tail = [1, x[0] - 1, x[1] - 20] @ np.array([[7, 8], [0.1, 0.2], [0.03, 0.04]])
    assert_allclose(network([x]), [units + tail], rtol=1e-13)
    assert network.feature_names is None


def test_a_version_2_file_still_opens():
    network = Network.load(VERSION_2)
    squares = np.array([1.5**2 + 20**2, 0.5**2 + 10**2, 0.5**2 + 10**2]) / [64, 144, 400]
    table = pd.DataFrame({"depth": [1.5], "température": [30]})
    assert_allclose(network(table), [7 + np.exp(-squares / 2) @ [1, 2, -3]], rtol=1e-13)
    assert network.feature_names == ("depth", "température")


def test_what_is_written_is_version_2(tmp_path):
    Network.load(VERSION_2).save(tmp_path / "again.npz")
    with np.load(VERSION_2) as expected, np.load(tmp_path / "again.npz") as written:
        np.testing.assert_equal(dict(written), dict(expected))


@pytest.mark.parametrize("method", ["predict", "gradient", "design_matrix"])
def test_a_network_checks_the_columns_of_a_table(method):
    call = getattr(pickle.loads(pickle.dumps(Network.load(VERSION_2))), method)
    table = pd.DataFrame({"depth": [1.5], "température": [30]})
    for unnamed in table.to_numpy(), pd.DataFrame(table.to_numpy()):
        assert_array_equal(call(unnamed), call(table))
    for wrong in table.iloc[:, ::-1], table[["depth"]], table.add_prefix("x"), table.assign(z=0):
        with pytest.raises(ValueError, match=r"columns \['depth', 'température'\]"):
            call(wrong)


@pytest.mark.parametrize("names", ["ab", ["a"], ["a", 1]])
def test_names_are_a_string_for_each_feature(names):
    with pytest.raises(ValueError, match="feature_names must be 2"):
        Network([[0, 0]], 1, [1], feature_names=names)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("width", "degree"), [(2.0, -1), ([1, 2, 3, 4, 5], 0), ("neighbors", 2)])
def test_the_round_trip_is_exact(rng, tmp_path, kernel, width, degree):
    X, y = rng.random((50, 5)), rng.random((50, 2) if degree else 50)
    network = RBFRegressor("random", 6, kernel, width, 0.1, degree).fit(X, y).network_
    network.save(tmp_path / "model")
    assert_array_equal(Network.load(str(tmp_path / "model"))(X), network(X))


def test_any_damage_is_an_error_or_harmless(tmp_path):
    good, path, X = VERSION_1.read_bytes(), tmp_path / "damaged.npz", [[1, 2], [3, 4]]
    expected = Network.load(VERSION_1)(X)
    cut = [good[:n] for n in range(0, len(good), 97)]
    flipped = [good[:n] + bytes([good[n] ^ 0x55]) + good[n + 1 :] for n in range(len(good))]
    outcomes = set()
    for contents in cut + flipped:
        path.write_bytes(contents)
        try:
            outcomes.add(np.array_equal(Network.load(path)(X), expected))
        except ValueError as error:
            outcomes.add("is damaged" in str(error))
    assert outcomes == {True}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 3}, "version 3.*Upgrade"),
        ({"format_version": 2}, "damaged.*feature_names"),
        ({"format_version": 2, "feature_names": ["one"]}, "damaged.*feature_names"),
        ({"weights": np.ones(2)}, "damaged.*weights"),
        ({"tail_origin": [np.nan, 0]}, "damaged.*NaN"),
        ({"kernel": np.array(print, dtype=object)}, "damaged"),  # a pickle, which is never run
    ],
)
def test_a_newer_or_altered_file(tmp_path, change, message):
    with np.load(VERSION_1) as file:
        np.savez(tmp_path / "other.npz", **(dict(file) | change))
    with pytest.raises(ValueError, match=message):
        Network.load(tmp_path / "other.npz")


def test_a_kernel_of_your_own_is_refused_and_the_old_file_kept(tmp_path):
    def gaussian(s):
        return np.exp(-(s**2))

    (tmp_path / "old").write_text("kept")
    with pytest.raises(ValueError, match="your own function"):
        Network([0], 1, [1], kernel=gaussian).save(tmp_path / "old")
    assert (tmp_path / "old").read_text() == "kept"


@pytest.mark.parametrize("failure", [OSError, KeyboardInterrupt])
@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_failed_save_changes_nothing_in_the_folder(tmp_path, monkeypatch, step, failure):
    def fail(*_):
        raise failure

    OLD.save(tmp_path / "old")
    monkeypatch.setattr(os, step, fail)
    for name in "old", "new":
        with pytest.raises(failure):
            NEW.save(tmp_path / name)
    assert os.listdir(tmp_path) == ["old"]
    assert Network.load(tmp_path / "old").weights == 1


@posix
def test_a_save_keeps_links_and_permissions(tmp_path):
    file, link, plain = tmp_path / "file", tmp_path / "link", tmp_path / "plain"
    OLD.save(file)
    plain.touch()
    assert file.stat().st_mode == plain.stat().st_mode
    file.chmod(0o640)
    link.symlink_to("file")
    NEW.save(link)
    assert link.is_symlink()
    assert Network.load(file).weights == 2
    assert stat.S_IMODE(file.stat().st_mode) == 0o640


def test_a_write_protected_file_is_kept(tmp_path):
    OLD.save(file := tmp_path / "file")
    file.chmod(0o444)
    if os.access(file, os.W_OK):
        pytest.skip("This user may write to any file.")
    with pytest.raises(PermissionError):
        NEW.save(file)
    assert Network.load(file).weights == 1


@posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        NEW.save(pipe)
        (tmp_path / "copy").write_bytes(reader.read())
    assert Network.load(tmp_path / "copy").weights == 2
