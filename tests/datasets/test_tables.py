import datetime
import io

import openpyxl
import pandas as pd
import pytest
from clip_folders import put

from sktwmhi import InputError
from sktwmhi._base import grids
from sktwmhi.datasets.cells import parse_event
from sktwmhi.datasets.tables import read_table, write_table

CLEAN = "file,label\na.mp4,Zoë\nb.mp4,NA\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Forehands, March, court 2\n\n" + CLEAN,
        'file , label\n\n a.mp4, "Zoë"\n,\nfile,label\nb.mp4,NA\u200b,,\n',
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    frame = read_table(put(tmp_path, "t.csv", content))
    assert frame.to_dict("list") == {"file": ["a.mp4", "b.mp4"], "label": ["Zoë", "NA"]}


def test_rows_keep_a_spreadsheets_numbers(tmp_path):
    frame = read_table(put(tmp_path, "t.csv", "Title\n\nfile,label\na,x\n\nb,y\n"))
    assert frame.index.tolist() == [4, 6]


def test_another_encoding_is_named_not_guessed(tmp_path):
    path = put(tmp_path, "t.csv", CLEAN.encode("cp1252"))
    with pytest.raises(InputError, match="`encoding='windows-1252'`"):
        read_table(path)
    assert read_table(path, encoding="windows-1252").label[2] == "Zoë"


@pytest.mark.parametrize(
    ("name", "codec", "label"),
    [("shift_jis", "cp932", "髙橋①"), ("euc-kr", "cp949", "똠"), ("cp932", "cp932", "髙橋①")],
)
def test_an_encodings_name_means_what_excel_writes(tmp_path, name, codec, label):
    path = put(tmp_path, "t.csv", f"file,label\na,{label}\n".encode(codec))
    assert read_table(path, encoding=name).label[2] == label


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "\n\n", "the table is empty"),
        ("t.csv", 'file,label\na,"x\nb,y\n', "quotation mark"),
        ("t.csv", 'file,label\na,"x"y\nb,y\n', "quotation mark"),
        ("t.xlsx", CLEAN, "not an xlsx workbook"),
        ("t.csv", "," * 9000 + "\n" * 9000, "Delete the unused"),
    ],
    ids=range(5),
)
def test_an_unreadable_table_is_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read_table(put(tmp_path, name, content))


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_an_unknown_encoding_is_named(tmp_path, encoding):
    with pytest.raises(InputError, match=f"no encoding called '{encoding}'"):
        read_table(put(tmp_path, "t.csv", CLEAN), encoding=encoding)


def test_a_table_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(grids, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="at most"):
        read_table(put(tmp_path, "t.csv", CLEAN))


def test_a_workbook_as_people_keep_it(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    book.active.append(["Read me", "first"])
    page = book.create_sheet("March")
    page.append(["file", "label", "athlete", "event"])
    page.append([12.0, "01", "Ana", datetime.time(0, 1, 2, 500000)])
    page.append(["b", 1, None, datetime.timedelta(seconds=3.25)])
    page.merge_cells("C2:C3")
    book.save(path)
    frame = read_table(path)
    assert frame.iloc[:, :3].to_numpy().tolist() == [["12", "01", "Ana"], ["b", "1", "Ana"]]
    assert [parse_event(cell, "frames")[0] for cell in frame.event] == [62.5, 3.25]

    book.copy_worksheet(page).title = "April"
    book.save(path)
    with pytest.raises(InputError, match="'March', 'April' each list files"):
        read_table(path)
    assert read_table(path, sheet="April").equals(frame)


def test_written_text_comes_back_unchanged(tmp_path):
    texts = ["=1+1", "+x", "-x", "@x", "'=x", "'tis", "-1.5", 'a,"b";c', "Zoë", "01", "NA"]
    path = tmp_path / "t.csv"
    write_table(pd.DataFrame({"file": texts, "=n": range(len(texts))}), path)
    assert read_table(path).to_dict("list") == {"file": texts, "=n": list(map(str, range(11)))}


def test_written_cells_cannot_run():
    stream = io.StringIO()
    write_table(pd.DataFrame({"@a": ["=1+1", " =2", "-x"], "b": [-1.5, None, 2]}), stream)
    assert stream.getvalue() == "'@a,b\n'=1+1,-1.5\n' =2,\n'-x,2.0\n"
