import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

CLEAN = "城市,amount\n北京,1200.5\n上海,\n北京,99.5\n"
SUMMARY = [
    {"name": "城市", "missing": 0, "distinct": 2, "top": {"北京": 2, "上海": 1}},
    {"name": "amount", "missing": 1, "min": 99.5, "max": 1200.5, "mean": 650, "median": 650, "sum": 1300},
]


@pytest.fixture
def query(call):
    with closing(sqlite3.connect("shop #1.db")) as connection:
        connection.executescript(
            "CREATE TABLE t(name, data); INSERT INTO t VALUES ('tea', x'ff'), ('jam', 2)"
        )
    return lambda sql, **options: call("sqlite-query", path="shop #1.db", sql=sql, **options)


def test_a_query_takes_parameters_and_a_limit(query):
    result = query("SELECT * FROM t WHERE name = ?", parameters=["tea"])
    assert result == {"columns": ["name", "data"], "rows": [["tea", "ff"]], "truncated": False, "changed": 0}
    assert query("SELECT * FROM t", limit=1)["truncated"]


@pytest.mark.parametrize(
    ("sql", "code"),
    [
        ("DELETE FROM t", "READ_ONLY"),
        ("DROP TABLE t", "READ_ONLY"),
        ("PRAGMA user_version = 7", "READ_ONLY"),
        ("SELECT 1; DELETE FROM t", "SQL_ERROR"),
        ("ATTACH 'other.db' AS other", "SQL_ERROR"),
        ("VACUUM INTO 'copy.db'", "SQL_ERROR"),
    ],
)
def test_sql_writes_nothing_by_default(query, sql, code):
    before = Path("shop #1.db").read_bytes()
    assert query(sql) == code
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


def test_sql_writes_when_asked(query):
    assert query("DELETE FROM t RETURNING name", write=True, limit=1)["changed"] == 2
    assert query("SELECT count(*) FROM t")["rows"] == [[0]]


def test_a_missing_database_is_not_created(call):
    assert call("sqlite-query", path="absent.db", sql="SELECT 1", write=True) == "NOT_FOUND"
    assert not Path("absent.db").exists()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN, "gbk"),
        (CLEAN.replace("amount\n", "amount\n,(kg)\n"), "utf-8"),
        (CLEAN.replace("amount\n", "amount\ncity,[元]\n"), "utf-8"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        ("城市;amount\n北京;1.200,50\n上海;\n北京;99,5\n", "utf-8"),
        ('Sales,\n\n城市,amount\n北京,"$1,200.50"\n,\n上海,N/A\n北京, 99.5\nTotal,1300\n', "utf-8"),
    ],
)
def test_a_csv_gives_one_summary_however_it_was_saved(call, text, encoding):
    Path("a.csv").write_bytes(text.encode(encoding))
    result = call("csv-summary", path="a.csv")
    assert (result["rows"], result["columns"]) == (3, SUMMARY)


@pytest.mark.parametrize(("second", "rows"), [("姓名,身高,体重", 2), (",cm,cm", 2), ("Ann,absent,absent", 3)])
def test_a_second_header_is_no_record_but_a_record_without_figures_is(call, second, rows):
    Path("a.csv").write_text(f"name,height,weight\n{second}\nBo,170,60\nCy,180,70\n", "utf-8")
    result = call("csv-summary", path="a.csv")
    assert (result["rows"], len(result["ignored"])) == (rows, 3 - rows)


def test_an_ambiguous_number_is_not_guessed(call):
    Path("a.csv").write_text("item;price\ntea;1,234\njam;2,000\n")
    assert call("csv-summary", path="a.csv") == "AMBIGUOUS_NUMBER"
    assert call("csv-summary", path="a.csv", decimal=",")["columns"][1]["sum"] == 3.234


@pytest.mark.parametrize("text", ["", "1,2\n3,4\n", "a,b\n1,2\n3,4,5\n"])
def test_a_csv_that_is_no_table_is_refused(call, text):
    Path("a.csv").write_text(text)
    assert call("csv-summary", path="a.csv") == "UNREADABLE"


def test_a_value_that_spoils_a_column_of_figures_is_named(call):
    Path("a.csv").write_text("price\n4\n(5)\n#DIV/0!\n")
    assert call("csv-summary", path="a.csv")["columns"][0]["not_numbers"] == ["#DIV/0!"]
