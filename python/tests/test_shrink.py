"""`dimloss.shrink`."""

import json
import pickle

import dimloss
import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::dimloss.DimlossWarning")

VECTORS = (np.random.default_rng(0).normal(size=(700, 32)) * 0.9 ** np.arange(32)).astype(np.float32)


def test_it_gives_what_the_command_does_from_any_table(binary, tmp_path):
    np.save(tmp_path / "x.npy", VECTORS)
    expected = json.loads(binary(f"shrink {tmp_path}/x.npy -o {tmp_path}/out --metric dot -k 5 --json"))["codecs"]
    frame = pd.DataFrame({"embedding": list(VECTORS)})
    for table in [
        VECTORS,
        np.asfortranarray(VECTORS),
        np.load(tmp_path / "x.npy", mmap_mode="r"),
        frame,
        tmp_path / "x.npy",
    ]:
        assert dimloss.shrink(table, metric="dot", k=5).codecs == expected


def test_the_result_encodes_and_searches_after_pickling(tmp_path):
    result = pickle.loads(pickle.dumps(dimloss.shrink(VECTORS[:600], VECTORS[600:], for_="faiss", output=tmp_path)))
    codes, table = result.encode(VECTORS[:600]), result.to_pandas()
    assert codes.shape == (600, result.smallest["bytes"])
    assert (result.similarity(VECTORS[:50], codes).argmax(1) == np.arange(50)).all()
    assert table.loc[result.smallest["codec"], "faiss"] in str(result)
    assert (table["low"] <= table["recall"]).all()
    assert "<iframe" in result._repr_html_()
    assert (tmp_path / "codec.npz").exists()


def test_messages_name_keywords():
    with pytest.raises(ValueError, match="max_loss= must be"):
        dimloss.shrink(VECTORS, max_loss=2)
    with pytest.raises(ValueError, match="the queries have 8 columns"):
        dimloss.shrink(VECTORS, VECTORS[:, :8])
    with pytest.warns(dimloss.DimlossWarning, match="1 zero vector"):
        dimloss.shrink(np.r_[VECTORS, np.zeros((1, 32))])
