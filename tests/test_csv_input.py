import numpy as np
import pytest

from linkwise import LinkwiseError
from linkwise.core.data.dataset import build_dataset
from linkwise.core.data.numbers import read_numbers
from linkwise.core.data.sources import column_names, read_source

CLEAN = "size,weight,kind\n1.5,1200,a\n-2.25,30,b\n3,,a\n"
VALUES = [[1.5, 1200], [-2.25, 30], [3, np.nan]]


@pytest.fixture
def save(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "table.CSV").write_bytes(text.encode(encoding))
        return tmp_path / "table.CSV"

    return write


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param("\ufeff" + CLEAN, id="byte-order mark"),
        pytest.param(CLEAN.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(CLEAN.replace(",", "\t"), id="tabs"),
        pytest.param(CLEAN.replace(",", " , "), id="padding"),
        pytest.param(CLEAN.replace(",", ";").replace(".", ","), id="decimal commas"),
        pytest.param(CLEAN.replace(",", ";"), id="semicolons with points"),
        pytest.param(CLEAN.replace(",,", ",NA,"), id="NA"),
        pytest.param(CLEAN.replace("\n", "\n\n,,\n"), id="blank rows"),
        pytest.param(CLEAN.replace("\n", ",\n"), id="trailing delimiter"),
        pytest.param("Harvest of May\n\n" + CLEAN, id="title"),
        pytest.param("Harvest of May,,\n,,\n" + CLEAN, id="padded title"),
        pytest.param(CLEAN.replace("1200", '"1,200"'), id="thousands"),
        pytest.param("size;weight;kind\n1,5;1.200;a\n-2,25;30;b\n3;;a\n", id="thousands with dots"),
        pytest.param(",size,weight,kind\n0,1.5,1200,a\n1,-2.25,30,b\n2,3,,a\n", id="saved index"),
    ],
)
def test_files_as_people_save_them_read_like_the_clean_one(save, text):
    path = save(text)
    dataset = build_dataset(path, "kind", [])
    assert dataset.schema.columns == ["size", "weight"]
    assert dataset.truth.codes.tolist() == [0, 1, 0]
    np.testing.assert_array_equal(read_numbers(read_source(path), ["size", "weight"]), VALUES)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1.5,2\n3,4\n5,7\n", ["column 1", "column 2"], 3),
        ("1.5,2,a\n3,4,b\n5,7,a\n", ["column 1", "column 2", "column 3"], 3),
        ("0,1,2\n1.5,2,1\n3,4,1\n", ["0", "1", "2"], 2),
        ("town,2020,2021,2022\nUlm,5,4,9\n", ["town", "2020", "2021", "2022"], 1),
        ("x,x, x\n1,2,4\n", ["x", "x_2", "x_3"], 1),
        ("x\n1\n2\n", ["x"], 2),
    ],
)
def test_the_first_line_is_taken_for_names_only_when_it_is(save, text, names, rows):
    assert column_names(save(text)) == names
    assert len(read_source(save(text)).cells) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows"),
        ("x,y\n1,2\n3,4\n", "at least 3 rows"),
        ("x,weight\n1,2\n3,12 kg\n5,6\n", r'"weight" is numbers except row 1 \("12 kg"\)'),
        ("id,x,name\na,1,Al\nb,3,Bo\nc,5,Cy\n", 'text in "id", "name"'),
        ("x,y\n1,2\n3\n5,6\n7,8\n", "Line 3 .* has 1 of the table's 2 cells"),
        ("x,y\n1,2\n3,4,5\n5,6\n7,8\n", "Line 3 has 3 cells"),
        ('x,y\n1,2\n3,"4\n5,6\n', "Line 3 .* quotation marks"),
        ("1,2,3\n4,5,7\n7,8,1\n", "could be column names or data"),
        ("x,y\n1,2,4\n4,5,7\n7,8,1\n", "Line 1 names 2 of the 3 columns"),
        ("x\n1,5\n2,5\n3,5\n", "Line 1 names 1 of the 2 columns"),
        ("x;y\n1.200;2\n3;4\n5;6\n", "decimal mark or a thousands separator"),
        ('x,y\n1.5,2.5\n3,"4,5"\n5,6\n', "another decimal mark"),
        ("Al,5,2\nBo,3,4\nCy,5,6\n", "could be column names or data"),
        ("x,y\n-,-\n1,2\n3,4\n5,6\n", "only dashes"),
        ("x,y,id\n1,2,a\n3,4,b\n4,6,Total\n", "sums up the others"),
        ("x,y\n1,2\n3,1e999\n5,6\n", '"y" is infinite or too large in row 1'),
        ("x,y\n1,2\n1,2\n1,2\n", "Every row is the same"),
    ],
)
def test_a_file_that_cannot_be_read_for_sure_is_refused_with_its_cause(save, text, message):
    with pytest.raises(LinkwiseError, match=message):
        build_dataset(save(text), None, [])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_as_the_cause(save, encoding):
    with pytest.raises(LinkwiseError, match="not UTF-8"):
        read_source(save(CLEAN.replace("size", "größe"), encoding))


def test_a_file_over_the_size_limit_is_refused_unread(save):
    path = save(CLEAN)
    with path.open("r+b") as file:
        file.truncate(2 * 10**9 + 1)  # sparse, so it takes no space
    with pytest.raises(LinkwiseError, match="limit of 2 GB"):
        read_source(path)
