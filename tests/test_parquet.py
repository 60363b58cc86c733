"""Parquet: declared types, indexes and columns of vectors."""

import datetime
import decimal
import io
import os
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = np.arange(40)
DAYS = pd.date_range("1969-12-20", periods=40)


def written(dimloss, arguments):
    """A map's cells as they are spelt."""
    return pd.read_csv(io.StringIO(dimloss(f"embed {arguments} -m pca")), dtype=str, keep_default_na=False)


@pytest.mark.parametrize(
    "column",
    [
        pd.Categorical((ROWS % 12).astype(str)),
        pd.Categorical(ROWS % 12),
        [f"{row % 12:03}" for row in ROWS],
        (ROWS / 8).astype(str),
        DAYS.date,
        pd.period_range("2020-01", periods=40, freq="M"),
        [datetime.time(row % 24) for row in ROWS],
        [bytes([row]) for row in ROWS],
        [{"a": row} for row in ROWS],
        [["x"] * (row % 3) for row in ROWS],
        [list(range(row % 5)) for row in ROWS],
        [[1, 2, 3, 4, 5, 6, 7][: 6 + (row % 4 == 0)] for row in ROWS],
        [[1, 2, 3, 4, 5, 6, 7][: 6 + (row > 0)] for row in ROWS],
        [[row, row + 1] for row in ROWS],
        [f"{row} " + "word " * 200 for row in ROWS],
        [None] * 40,
    ],
)
def test_only_columns_of_numbers_are_features(dimloss, frame, same, column):
    frame.assign(extra=column).to_parquet("data.parquet")
    same(dimloss.pca("data.parquet"))
    same(dimloss.pca("data.parquet --drop extra"))


def test_a_file_of_strings_alone_is_read_as_text_is(dimloss, frame, same):
    frame.astype(str).to_parquet("data.parquet")
    same(dimloss.pca("data.parquet"))


@pytest.mark.parametrize("options", [{}, {"data_page_version": "2.0"}, {"use_dictionary": False, "row_group_size": 7}])
def test_every_type_of_number(dimloss, options):
    values = np.random.default_rng(0).integers(0, 100, size=(40, 11)).astype(float)
    values[:, 0] += 2**31
    values[:, 2:7] -= 50
    values[:, 7:10] = (values[:, 7:10] - 50) / 4
    values[:, 10] %= 2
    kinds = ["u4", "u1", "i1", "i8", "f2", "f4", "f8"]
    columns = [pa.array(values[:, at].astype(kind)) for at, kind in enumerate(kinds)]
    for at, kind in enumerate([pa.decimal128(6, 2), pa.decimal128(30, 3), pa.decimal256(50, 2)], start=7):
        columns.append(pa.array([decimal.Decimal(value) for value in values[:, at]], kind))
    table = pa.table([*columns, pa.array(values[:, 10] > 0)], names=list("abcdefghijk"))
    pq.write_table(table, "data.parquet", store_decimal_as_integer=True, **options)
    found = dimloss.pca("data.parquet")
    values[:, 0] -= 2**31
    centred = values - values.mean(0)
    np.testing.assert_allclose(found.abs(), abs(centred @ np.linalg.svd(centred)[2][:3].T), atol=1e-4)


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(100, 140),
        pd.RangeIndex(500, 381, -3),
        pd.Index(2**62 + ROWS),
        pd.Index(np.uint64(2**64 - 50) + ROWS.astype("u8")),
        pd.Index((ROWS / 10 + 0.05).astype("f4")),
        pd.Index(ROWS / 7 + 0.5),
        pd.Index([f"{row:04}" for row in ROWS]),
        pd.CategoricalIndex([f"c{row}" for row in ROWS]),
        pd.Index([decimal.Decimal(int(row)) / 8 + decimal.Decimal("0.001") for row in ROWS]),
        pd.Index(DAYS.date),
        DAYS,
        DAYS + pd.Timedelta(hours=7),
        DAYS[0] + pd.to_timedelta(ROWS + 1, "ns"),
    ],
)
@pytest.mark.parametrize("name", ["patient", None])
def test_an_index_gives_the_ids_that_a_csv_file_would(dimloss, numbers, index, name):
    table = pd.DataFrame(numbers, columns=list("abcd"), index=index.rename(name))
    table.to_parquet("data.parquet")
    expected = pd.read_csv(io.StringIO(table.to_csv()), dtype=str).iloc[:, 0]
    found = written(dimloss, "data.parquet")
    assert (found.columns[0], found.iloc[:, 0].tolist()) == (name or "id", expected.tolist())
    table[::-1].to_parquet("reversed.parquet")
    scores = dimloss.json("score data.parquet reversed.parquet --measures q_nx")["maps"][0]["scores"]
    assert scores["q_nx"]["value"] == 1


def test_ids_of_bytes_and_of_several_levels(dimloss, numbers):
    columns = dict(zip("abcd", numbers.T, strict=True))
    uuids = [uuid.UUID(int=int(row) << 100) for row in ROWS]
    for ids, expected in [
        (pa.array([b"r%d" % row for row in ROWS]), [f"r{row}" for row in ROWS]),
        (pa.array([bytes([255, row]) for row in ROWS]), [f"ff{row:02x}" for row in ROWS]),
        (pa.array([each.bytes for each in uuids], pa.uuid()), [str(each) for each in uuids]),
    ]:
        pq.write_table(pa.table(columns | {"id": ids}), "data.parquet")
        assert written(dimloss, "data.parquet")["id"].tolist() == expected
    levels = pd.MultiIndex.from_product([list("pqrs"), range(10)], names=["site", "visit"])
    pd.DataFrame(columns, index=levels).to_parquet("data.parquet")
    assert written(dimloss, "data.parquet")["site/visit"].tolist() == [f"{site}/{visit}" for site, visit in levels]


def test_a_range_that_outlived_its_rows_is_no_id(dimloss, numbers, same):
    table = pa.Table.from_pandas(pd.DataFrame(numbers, columns=list("abcd"), index=pd.RangeIndex(100, 140)))
    pq.write_table(table[10:], "data.parquet")
    same(dimloss.pca("data.parquet"), ids=False, labels=False, values=numbers[10:])


@pytest.mark.parametrize("kind", [pa.list_(pa.float64()), pa.large_list(pa.float64()), pa.string()])
@pytest.mark.parametrize("gap", [0, 17, 39])
def test_a_null_vector_is_a_row_of_missing_cells(dimloss, numbers, same, kind, gap):
    vectors = [str(row) if kind == pa.string() else row for row in numbers.tolist()]
    vectors[gap] = None
    pq.write_table(pa.table({"year": 2000 + ROWS, "v": pa.array(vectors, kind)}), "data.parquet", row_group_size=9)
    assert f"row {gap + 1}," in dimloss.error("embed data.parquet -m pca")
    found = dimloss.pca("data.parquet --missing drop-rows")[["dim1", "dim2", "dim3"]]
    same(found, ids=False, labels=False, values=np.delete(numbers, gap, axis=0))


def test_a_vector_of_another_length_is_named(dimloss, numbers):
    vectors = numbers.tolist()
    vectors[30].pop()
    pd.DataFrame({"year": 2000 + ROWS, "v": vectors}).to_parquet("data.parquet")
    assert "row 31," in dimloss.error("inspect data.parquet")


def test_one_of_several_columns_of_vectors_is_picked(dimloss, frame, numbers, same):
    flat = pa.FixedSizeListArray.from_arrays(pa.array(numbers[:, :2].ravel()), 2)
    table = pa.Table.from_pandas(frame[["sample", "kind"]].assign(full=list(numbers)))
    pq.write_table(table.append_column("flat", flat), "data.parquet")
    assert '"flat"' in dimloss.error("inspect data.parquet")
    assert '"flat"' in dimloss.error("inspect data.parquet:falt")
    for arguments in ["data.parquet:full", "data.parquet --drop flat"]:
        same(dimloss.pca(arguments))
    assert dimloss.json("score data.parquet:full data.parquet:flat")["maps"][0]["dims"] == 2


def test_a_damaged_file_causes_no_panic(dimloss):
    path = dimloss.root / "tests" / "fixtures" / "damaged.parquet"
    message = dimloss.error(["inspect", path], env=os.environ | {"RUST_BACKTRACE": "1"})
    assert message.startswith("error:")
    assert "damaged (a column lacks its dictionary)" in message


def test_a_map_that_was_sorted_still_bears_the_default_index(dimloss, numbers):
    table = pd.DataFrame(numbers, columns=list("abcd"))
    table.to_parquet("data.parquet")
    table.sort_values("a").to_csv("sorted.csv")
    table.sort_values("a")[:30].to_parquet("some.parquet")
    for arguments in ["sorted.csv", "some.parquet --shared-rows"]:
        scores = dimloss.json(f"score data.parquet {arguments} --measures q_nx")["maps"][0]["scores"]
        assert scores["q_nx"]["value"] == 1
