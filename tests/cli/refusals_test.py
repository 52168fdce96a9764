"""Mistakes on the command line and in files, with the place, the cause and the way out that each message gives."""

import bz2
import gzip
import lzma
import shlex
import unittest

from support import COMPONENTS, CommandTest

ROWS = b"id,name\n" + b"".join(b"%d,n%d\n" % (n, n) for n in range(100))


def with_a_wrong_byte(content, at):
    changed = bytearray(content)
    changed[at] ^= 0x55
    return bytes(changed)


FILES = {
    "a.csv": "id,name\n1,x\n",
    "bare.csv": "1,2\n3,4\n",
    "wide.csv": "id,name,more\n1,x,y\n",
    "null.csv": "id,name\n,x\n",
    "lacks.csv": "name,other\nx,1\n",
    "empty.csv": "",
    "latin.csv": b"id,name\n1,caf\x81\n",
    "wide_be.csv": "id,name\n1,x\n".encode("utf-16-be"),
    "a.json": '{"id": 1, "v": {"a": {"b": [1]}}}\n',
    "b.json": '{"c": 1, "d\\u0000": 2}\n',
    "rescued.csv": "id,_rescued\n1,x\n",
    "cut.json": '[{"id": 1}, {"id": 2}',
    "escape.json": '{"path": "C:\\dir"}\n',
    "tab.json": '{"text": "a\tb"}\n',
    "bom.json": '\ufeff{"id": 1}\n',
    "a.xml": "<a><b><c>1</c></b></a>",
    "bom.xml": "\ufeff<a>1</a>",
    "cut.xml": "<a><b>1</b>",
    "sum.csv.gz": with_a_wrong_byte(gzip.compress(ROWS), -6),
    "sum.csv.bz2": with_a_wrong_byte(bz2.compress(ROWS), 11),
    "sum.csv.xz": with_a_wrong_byte(lzma.compress(ROWS), 100),
    "in/a.csv": "1,x\n",
    "none/_SUCCESS": "",
}


class Refusals(CommandTest):
    def setUp(self):
        super().setUp()
        for name, content in FILES.items():
            self.write(name, content)

    def check(self, table):
        """Each line is `exit status, words --> parts … of the message`."""
        for line in table.strip().split("\n"):
            words, saying = line.split(" --> ")
            status, *words = shlex.split(words)
            with self.subTest(words):
                self.refused(*words, saying=saying.split(" … "), status=int(status))

    def test_paths(self):
        self.check("""
            1 infer 'in/*.tsv' --> in/*.tsv: no file matches this glob … check the folder and the ending
            1 infer in --set FILES=b.csv --> in/b.csv: the file was not found … correct its name in FILES
            2 infer ftp://in/a.csv --> no file system for ftp:// … download the file first
            1 infer a.csv/b.csv --> a.csv/b.csv: cannot open: Not a directory … give a file, a folder or a glob
            1 sniff none --> there is no file to look at
            1 infer none --ddl postgres --> there were no files to read … no columns to define
            1 infer a.csv --profile missing/p --> missing/p: cannot create: No such file
            1 cat a.csv -o missing/out.csv --> missing/out.csv: cannot create: No such file
            1 cat a.csv -o in --> in: cannot open: Is a directory
            1 load a.csv/db t a.csv --> a.csv/db: cannot create: Not a directory
            2 load '' t a.csv --> the store's folder needs a name
            1 describe none --> none: this is not a firn store … it has no firn.log … load a file to make one
            1 watch db t missing --> missing: cannot watch: No such file … give a folder that exists
            1 watch db t a.csv --> a.csv: cannot watch: Not a directory … give a folder that exists""")

    def test_options_and_types(self):
        self.check("""
            2 infer a.csv --set TYPE=ODS --> no reader for TYPE=ODS … CSV, JSON, AVRO
            2 infer a.csv --set COMPRESSION=RAR --> no codec for COMPRESSION=RAR … GZIP
            2 infer a.csv --set ENCODING=KLINGON --> no encoding named "KLINGON" … such as WINDOWS1252
            2 infer in --set PATTERN=*.csv --> '*.csv' is not a regular expression … '.*[.]csv'
            2 infer a.csv --set FIELD_DELIMITER=~ --set RECORD_DELIMITER=~ --> overlaps … characters of its own
            2 infer a.csv --type 'id=NUMBER(39,0)' --> "NUMBER(39,0)" is not a type: the precision is 1 to 38
            2 infer a.csv --type 'id=NUMBER(,2)' --> "NUMBER(,2)" is not a type: a number is missing
            2 infer a.csv --type 'id=NUMBER(9,2' --> "NUMBER(9,2" is not a type: a bracket is not closed
            2 infer a.csv --type 'id=BOOLEAN(1)' --> BOOLEAN takes no size
            2 infer a.csv --type 'id=MAP(TEXT)' --> a MAP has a key type and a value type
            2 infer a.csv --type nope=TEXT --> there is no column "nope" … the columns are id, name""")

    def test_text_files(self):
        self.check("""
            1 infer a.csv --set ENCODING=UTF16 --> a.csv: the file has no byte-order mark … UTF16LE or UTF16BE
            1 infer latin.csv --set ENCODING=WINDOWS1252 --> latin.csv:2: byte 13 (0x81) … another ENCODING
            1 infer wide_be.csv --> wide_be.csv: the file seems to be UTF-16 text … set ENCODING=UTF16BE
            1 infer a.csv --set COLUMN_COUNT=3 --set PARSE_HEADER=TRUE --> a.csv:1: … 2 names, not 3 … MISMATCH=false
            1 infer a.csv --set MAX_COLUMNS=1 --> a.csv: there are over 1 … line ends, or raise MAX_COLUMNS
            1 infer a.json --set MAX_COLUMNS=1 --> a.json: there are over 1 … keys may be data … RECORD_COLUMN
            1 infer a.csv --set MAX_RECORD_SIZE=4 --> a.csv:1: a record is longer … raise MAX_RECORD_SIZE
            1 infer a.json --set MAX_NESTING=2 --> a.json:1: the JSON is nested over 2 levels … raise MAX_NESTING
            1 infer a.json b.json --set MAX_COLUMNS=3 --> there are over 3 columns … raise MAX_COLUMNS
            1 sniff wide_be.csv --> wide_be.csv: the file seems to be UTF-16 text … set ENCODING=UTF16BE
            2 load db t rescued.csv --set EVOLUTION=rescue --> needs the name _rescued … rename that column
            1 infer cut.json --> cut.json:1: the file is cut off: its outer array has no closing
            1 infer escape.json --> escape.json:1: … is not a JSON escape … written twice
            1 infer tab.json --> tab.json:1: a JSON string holds the control character … as escapes
            1 infer bom.json --set SKIP_BYTE_ORDER_MARK=FALSE --> bom.json:1: … byte-order mark … MARK=true
            1 infer a.csv --set TYPE=AVRO --> a.csv: the file does not begin as an Avro … set TYPE""")

    def test_a_table_refuses_and_stays_as_it_was(self):
        self.firn("sql", "db", "CREATE TABLE t (id INT NOT NULL, name TEXT); INSERT INTO t VALUES (7, 'x')")
        self.check("""
            1 load db t bare.csv --> bare.csv: the file has no header … set MATCHING=by_position
            1 load db t null.csv --> null.csv:2: column "id": the value is NULL … drop NOT NULL … ON_ERROR=CONTINUE
            1 load db t lacks.csv --> lacks.csv: column "ID": the file lacks this column … drop NOT NULL
            1 load db t wide.csv --> wide.csv: the file has 3 columns and the table has 2 … turn evolution on
            1 load db t wide.csv --set MATCH_BY_COLUMN_NAME=NONE --> wide.csv: the file has 3 columns … load by name
            2 load db t a.csv --type id=TEXT --> column "ID" is NUMBER(38,0) in the table, not TEXT … leave its type out
            2 load db t a.csv --set COLUMN_LIST=nope --> there is no column "nope" … the columns are ID, NAME
            2 load db t a.csv --set COLUMN_LIST=id,ID --> COLUMN_LIST has "ID" twice … list each column once
            2 export db nope --> there is no table "nope" … the tables are T
            2 export db t --to csv --set FIELD_DELIMITER=NONE --> several columns need a FIELD_DELIMITER
            1 export db t --to csv --set=FIELD_DELIMITER=x --set=FIELD_OPTIONALLY_ENCLOSED_BY=NONE --> "x" … quotes""")
        self.assertEqual(self.rows("export", "db", "t"), [{"ID": 7, "NAME": "x"}])

    def test_a_folder_may_fill_a_column_that_is_not_null(self):
        self.firn("sql", "db", "CREATE TABLE t (id INT NOT NULL, name TEXT)")
        for folder in "day=3", "id=3":
            self.write(f"{folder}/a.json", '{"name": "x"}')
        self.check('1 load db t day=3 --set PARTITIONS=hive --> day=3/a.json:1: column "ID": the value is NULL')
        self.firn("load", "db", "t", "id=3", "--set", "PARTITIONS=hive")
        self.assertEqual(self.rows("export", "db", "t"), [{"ID": 3, "NAME": "x"}])

    @unittest.skipUnless("codecs" in COMPONENTS, "needs firn::codecs")
    def test_compression(self):
        self.check("""
            1 infer sum.csv.gz --> sum.csv.gz: … not GZIP: its checksum is wrong … get the file again
            1 infer sum.csv.bz2 --> sum.csv.bz2: … not BZ2: a block or its checksum is wrong … get the file again
            1 infer sum.csv.xz --> sum.csv.xz: … not XZ: a block or its checksum is wrong … get the file again
            1 infer a.csv --set COMPRESSION=GZIP --> a.csv: … not GZIP: a member has no valid header … set COMPRESSION
            1 infer a.csv --set COMPRESSION=BZ2 --> a.csv: … not BZ2: a stream has no valid header … set COMPRESSION
            1 infer a.csv --set COMPRESSION=XZ --> a.csv: … not XZ: a stream has no valid header … set COMPRESSION
            1 infer a.csv --set COMPRESSION=ZSTD --> a.csv: the data is damaged, or is not ZSTD … set COMPRESSION
            1 infer a.csv --set COMPRESSION=BROTLI --> a.csv: the data is damaged, or is not BROTLI … set COMPRESSION
            1 infer a.csv --set COMPRESSION=DEFLATE --> a.csv: … or is not DEFLATE … set COMPRESSION""")

    @unittest.skipUnless("xml" in COMPONENTS, "needs firn::xml")
    def test_xml(self):
        self.check("""
            1 cat a.xml --set MAX_NESTING=2 --> a.xml:1: the XML is nested over 2 levels … raise MAX_NESTING
            1 cat a.xml --set MAX_RECORD_SIZE=4 --> a.xml:1: an XML record takes over 4 bytes … STRIP_OUTER_ELEMENT
            1 cat cut.xml --> cut.xml:1: the XML is cut off before its closing tag
            1 cat bom.xml --set SKIP_BYTE_ORDER_MARK=FALSE --> bom.xml:1: … byte-order mark … MARK=true""")

    @unittest.skipUnless("arrow" in COMPONENTS, "needs firn::arrow")
    def test_parquet_orc_and_iceberg(self):
        self.firn("load", "db", "t", "a.csv")
        self.check("""
            1 infer a.csv --set TYPE=PARQUET --> a.csv: cannot read the file as Parquet … set TYPE
            1 infer a.csv --set TYPE=ORC --> a.csv: cannot read the file as ORC … set TYPE
            1 cat b.json -o t.parquet --> Arrow's names cannot hold a NUL … rename the column
            2 export db t -o t.parquet --set COMPRESSION=XZ --> Parquet has no COMPRESSION=XZ … use SNAPPY
            1 load iceberg:a.csv t a.csv --> a.csv/t: cannot create: Not a directory
            2 load iceberg:lake t a.csv --set TIMESTAMP_EXPORT=NANOSECONDS --> no nanoseconds … TIMESTAMP_EXPORT=TEXT
            2 plan iceberg:lake t bare.csv -o p --set MAX_RECORDS_PER_FILE=1 --> a sample cannot plan … all records
            1 plan iceberg:lake t empty.csv -o p --> empty.csv: the file has no rows … no file gives the table a column
            2 plan db t a.csv -o p --> names no Iceberg table … write iceberg:FOLDER TABLE
            2 commit none --> there is no part to commit""")


if __name__ == "__main__":
    unittest.main()
