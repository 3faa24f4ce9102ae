import pytest
from hypothesis import given
from hypothesis import strategies as st

from irst_ros import InputError
from irst_ros.io.labels import Label
from irst_ros.io.labels.text import read_labels


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(name, text):
        (path := tmp_path_factory.getbasetemp() / name).write_bytes(text.encode())
        return read_labels(path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "frame,x,y,w,h,note\n3,1.5,2,4,5,drone\n",
        "\ufeffFrame;X;Y;W;H\r\n\r\n3;1,5;2;4;5\r\n;;;;\r\n",
        'Flight 2\n\n"y", x ,frame,width,height,\n2,"1.5",3.0,4,5,\n',
    ],
)
def test_csv_as_spreadsheets_save_it(read, text):
    assert read("a.csv", text) == {3: [Label(1.5, 2, 4, 5)]}


@pytest.mark.parametrize(
    "text",
    [
        "2,7,11.5,21,4,2,1,-1,-1,-1\n",
        "2;7;11,5;21;4;2\r\n;;;;;\r\n",
        '"2"\t"7"\t"11.5"\t"21"\t"4"\t"2"\n',
        "2.0e+00 7.0e+00 1.15E+01 2.1e+01 4.0e+00 2.0e+00\n",
    ],
)
def test_mot_text_as_programs_save_it(read, text):
    assert read("a.txt", text) == {2: [Label(12, 20.5, 4, 2, "7")]}


def test_a_class_has_one_spelling_and_ignore_is_no_target(read):
    labels = read("a.csv", "frame,x,y,Class\n0,1,2, Roe Deer\n0,3,4,DontCare\n")
    assert labels == {0: [Label(1, 2, kind="roe_deer")]}
    assert labels.ignored == {0: [Label(3, 4, kind="ignore")]}


def test_an_accent_may_be_a_mark_of_its_own(read):
    assert read("a.csv", "frame,x,y,class\n0,1,2,Rehbo\u0308ck\n").classes() == ["rehb\u00f6ck"]


def test_mot_rows_may_be_called_csv(read):
    assert read("a.csv", "2,7,11.5,21,4,2,1,1,1\n") == {2: [Label(12, 20.5, 4, 2, "7")]}


def test_an_id_that_numbers_the_rows_is_no_track(read):
    rows = "".join(f"{k},{k},5,6,1\n" for k in range(4))
    for last, track_id in (("note", ""), ("track_id", "1")):
        labels = read("a.csv", f"id,frame,x,y,{last}\n{rows}")
        assert labels == {k: [Label(5, 6, track_id=track_id)] for k in range(4)}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_other_encodings_are_told_to_save_as_utf_8(tmp_path, encoding):
    (tmp_path / "a.csv").write_text("# Überflug\nframe,x,y", encoding)
    with pytest.raises(InputError, match=r"a\.csv: .*save it as UTF-8"):
        read_labels(tmp_path / "a.csv")


def test_a_whole_id_is_the_same_with_a_decimal_point(read):
    assert read("a.csv", "frame,x,y,id\n0,1,2,7.0\n") == {0: [Label(1, 2, track_id="7")]}


@pytest.mark.parametrize(
    "line",
    ["frame:4,1,object:1,7.5,8", "frame:4;1;object:1;7,5;8", '"frame:4"\t"object:1"\t7,5\t8'],
)
def test_huis_format_as_spreadsheets_save_it(read, line):
    assert read("a.txt", line) == {4: [Label(7.5, 8, track_id="1")]}


def test_huis_format_with_its_quirks(read):
    text = (
        "0\tdata8\t4\t2\t\r\nframe:0\t2\tobject:1\t7\t8\t\tobject:2 9 10\r\n"
        "frame:1\t0\tobject:1\t0\t0\r\nframe:2\tobject:1\t5\t6\r\nframe:3\r\n"
    )
    first = [Label(7, 8, track_id="1"), Label(9, 10, track_id="2")]
    assert read("a.txt", text) == {0: first, 2: [Label(5, 6, track_id="1")]}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "1,2,3", "no header"),
        ("a.csv", "frame,x,y\n1,2,nan", "line 2: y is 'nan'"),
        ("a.csv", "frame,x,y\n1,2,5,3,5", "line 2 has 5 cells"),
        ("a.txt", "frme:0 1 object:1 3 4\nframe:1 0", "line 1 does not start"),
        ("a.txt", "frame:1 2 object:1 3 4", "counts 2 targets but lists 1"),
    ],
)
def test_errors_name_the_file_and_the_cause(read, name, text, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(name, text)


pieces = st.sampled_from(["frame,x,y\n", "frame:", "object:", *'12,;. \n"-e\0'])


@given(st.sampled_from(["a.csv", "a.txt"]), st.lists(pieces, max_size=25))
def test_malformed_labels_never_crash(read, name, parts):
    try:
        assert all(frame >= 0 for frame in read(name, "".join(parts)))
    except InputError as error:
        assert name in str(error)
