import io
import json
import re

import anndata
import dimloss
import numpy as np
import pandas as pd
import pytest
import scipy.sparse


def pca(data, **options):
    return dimloss.embed(data, "pca", 3, quiet=True, drop=[], **options)


def unaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), offset=1).reshape(values.shape)


FORMS = {
    "fortran": np.asfortranarray,
    "strided": lambda values: np.repeat(values, 2, axis=1)[:, ::2],
    "reversed": lambda values: values[::-1].copy()[::-1],
    "unaligned": unaligned,
    "lists": np.ndarray.tolist,
    "masked": np.ma.masked_array,
    "frame": pd.DataFrame,
    "nullable": lambda values: pd.DataFrame(values).astype("Int64"),
    "texts": lambda values: pd.DataFrame(values).astype(str),
    "csr": scipy.sparse.csr_matrix,
    "csc": scipy.sparse.csc_array,
    "dok": scipy.sparse.dok_array,
    "anndata": anndata.AnnData,
    "sparse anndata": lambda values: anndata.AnnData(scipy.sparse.csr_matrix(values)),
} | {kind: lambda values, kind=kind: values.astype(kind) for kind in ["i1", "u8", "f2", "f4", ">f8", "g", "O"]}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_gives_the_bytes_of_the_command(form, binary):
    values = np.random.default_rng(0).integers(4, size=(30, 5)).astype(float)
    np.save("x.npy", values)
    binary("embed x.npy -m pca -d 3 -o y.npy")
    assert pca(FORMS[form](values)).tobytes() == np.load("y.npy").tobytes()


def test_a_frame_is_read_as_its_file_is(frame, binary, tmp_path):
    frame.iloc[3, 2] = np.nan
    frame.to_csv("x.csv")
    printed = binary("embed x.csv -m lda -d 3 --missing mean --drop b --scale standard")
    expected = pd.read_csv(io.StringIO(printed), float_precision="round_trip").iloc[:, 2:]
    for data in (frame, "x.csv", tmp_path / "x.csv"):
        with pytest.warns(dimloss.DimlossWarning) as notes:
            found = dimloss.embed(data, "lda", 3, missing="mean", drop=["b"], scale="standard")
        assert np.array_equal(found, expected)
        assert any('"kind") is taken as the label' in str(note.message) for note in notes)
        assert {note.filename for note in notes} == {__file__}


def test_labels_come_from_a_column_an_array_or_obs(X, y, frame, binary):
    frame.to_csv("x.csv")
    binary("embed x.csv -m lda -o y.npy")
    cells = anndata.AnnData(X, obs=frame[["kind"]])
    for data, label in [(X, y), (X, list(y)), (frame.iloc[:, :6], frame.kind), (frame, "kind"), (cells, "kind")]:
        assert np.array_equal(dimloss.embed(data, "lda", label=label, quiet=True), np.load("y.npy"))
    with pytest.raises(ValueError, match="index is not the data's"):
        dimloss.embed(frame, "lda", label=frame.kind[::-1])


def test_a_frames_own_column_of_labels_is_no_feature_and_no_axis(X):
    table = pd.DataFrame(X).assign(digit=np.arange(len(X)) % 4 * 50)
    assert np.array_equal(pca(table, label=table["digit"]), pca(X))
    found = dimloss.score(table, table[[0, 1, "digit"]], label="digit", quiet=True)
    assert found["q_nx"] == dimloss.score(X, X[:, :2])["q_nx"]


def test_a_map_is_joined_to_a_frame_by_its_index(frame, X, binary):
    np.save("x.npy", X)
    np.save("y.npy", X[:, :2])
    expected = json.loads(binary("score x.npy y.npy --json"))["maps"][0]["scores"]["q_nx"]["value"]
    assert dimloss.score(frame, X[:, :2], label="kind")["q_nx"] == expected
    with pytest.warns(dimloss.DimlossWarning, match="joined to the data's by id"):
        assert dimloss.score(frame, frame[["a", "b"]][::-1], label="kind")["q_nx"] == expected
    with pytest.raises(ValueError, match='lacks these ids of the data: "s0"'):
        dimloss.score(frame, frame[["a", "b"]][1:])


@pytest.mark.parametrize(
    ("options", "typed"),
    [
        ({"method": "isomp"}, "-m isomp"),
        ({"method": "tsne:perplexity=-1"}, "-m tsne:perplexity=-1"),
        ({"method": "pca", "dims": 9}, "-m pca -d 9"),
        ({"method": "pca", "label": "knd"}, "-m pca --label knd"),
        ({"method": "sammon", "memory": "5kB"}, "-m sammon --memory 5kB"),
    ],
)
def test_an_error_has_the_words_of_the_command_but_for_its_options(options, typed, frame, binary):
    frame.to_csv("x.csv")
    with pytest.raises(ValueError, match=r"\w+ \w+ \S+") as raised:
        dimloss.embed("x.csv", **options)
    as_typed = re.sub(r"\b(label|memory)=", r"--\1", str(raised.value)).replace("for method", "for '--method <SPEC>'")
    assert "--" not in str(raised.value)
    printed = " ".join(binary(f"embed x.csv {typed}", fails=True).split())
    # The budget that the command names also covers the program.
    needed = re.compile(r"(at least|needs about) [\d.]+ \w+")
    assert needed.sub("", as_typed.replace("python -m ", "")) in needed.sub("", printed)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([[1, 2], [3, np.inf], [4, 5]], "row 2, column 2 is missing or not finite"),
        (np.ma.masked_equal(np.arange(12).reshape(4, 3), 4), "row 2, column 2 is missing"),
        (np.ones((9, 4)), "all rows are identical"),
        (np.zeros((0, 4)), "no rows of numbers"),
        (np.zeros((4, 0)), "no rows of numbers"),
        (np.zeros((4, 4, 4)), "reshape it"),
        (np.eye(4) * 1j, "complex128"),
        ([["a", "b"]] * 4, "real numbers are needed"),
        (np.array([[{}, 1]] * 4), "not a number"),
        (None, "not a NoneType"),
        (pd.DataFrame({"a": [1.5, 2, "oops", 4], "b": range(4)}), 'row 3, column 1 \\("a"\\) holds "oops"'),
        (scipy.sparse.coo_array((10**6, 10**6)), "raise memory="),
        ("absent.csv", "absent.csv"),
    ],
)
def test_bad_data_is_refused_in_plain_words(data, message):
    with pytest.raises(ValueError, match=message):
        pca(data)


def test_an_unknown_option_is_refused(X):
    with pytest.raises(TypeError, match="scales"):
        pca(X, scales="standard")
