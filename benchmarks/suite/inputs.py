"""Seeded inputs, as DuckDB queries over a row number `i`. `$last` stands for the last row's number."""
import pathlib
import subprocess
import sys
from typing import NamedTuple

WRITE = "import duckdb, sys; duckdb.connect(config={'autoinstall_known_extensions': False}).execute(sys.stdin.read())"
WORDS = ("['the','quick','order','arrived','late','café','naïve','great','value','would','buy','again',"
         "'packaging','was','damaged','über','service','not','as','described']")

OTHER_WORDS = ("['заказ','пришёл','поздно','注文','遅れて','到着','παραγγελία','αξία','주문','도착',"
               "'طلب','وصل','größe','été','ação','😀','👍','आदेश','คำสั่ง','żółć']")


class Input(NamedTuple):
    rows: int
    text_columns: int
    select: str
    options: str = ""
    format: str = ""  # of DuckDB's writer, if the name's ending does not say


class File(NamedTuple):
    path: pathlib.Path
    rows: int
    text_columns: int

    @property
    def megabytes(self):
        return self.path.stat().st_size / 1e6


def r(salt, n):
    return f"(hash(i, {salt}) % {n})::BIGINT"


def words(salt, n, among=WORDS):
    return f"array_to_string(list_transform(range({n}), k -> {among}[1 + (hash(i, k, {salt}) % 20)::INT]), ' ')"


def money(salt, cents):
    return f"({r(salt, cents)} * 0.01)::DECIMAL(12,2)"


def stamp(salt):
    return f"TIMESTAMP '2024-01-01' + to_seconds({r(salt, 31536000)})"


def shuffled_object(**members):
    """SQL for the text of a JSON object whose keys are in another order in each row."""
    ranked = ", ".join(f"{{'rank': hash(i, '{key}'), 'text': '\"{key}\":' || to_json({value})}}"
                       for key, value in members.items())
    return f"'{{' || array_to_string(list_transform(list_sort([{ranked}]), m -> m.text), ',') || '}}'"


# About 200 MB each at scale 1.
INPUTS = {
    "trips.csv": Input(2_000_000, 1, f"""{r(1, 3)} vendor, {stamp(2)} pickup, {stamp(3)} dropoff,
        CASE WHEN {r(4, 20)} > 0 THEN {r(5, 6)} END passengers, {money(6, 3000)} distance, {r(7, 6)} rate,
        ['N','Y'][1 + ({r(8, 50)} = 0)::INT] forwarded, {r(9, 265)} from_zone, {r(10, 265)} to_zone,
        {r(11, 4)} payment, {money(12, 9000)} fare, {money(13, 400)} extra, {money(14, 100)} tax,
        {money(15, 2000)} tip, {money(16, 700)} tolls, {money(17, 12000)} total, {money(18, 300)} surcharge"""),
    "orders.csv": Input(1_700_000, 3, f"""i id, {r(1, 200000)} part, {r(2, 10000)} supplier, {r(3, 50)} quantity,
        {money(4, 10000000)} price, {money(5, 11)} discount, ['A','N','R'][1 + {r(6, 3)}] flag,
        DATE '1992-01-01' + {r(7, 2500)}::INT shipped, DATE '1992-01-01' + {r(8, 2500)}::INT received,
        {r(9, 2)} = 1 paid, ['TRUCK','MAIL','REG AIR','SHIP'][1 + {r(10, 4)}] AS "mode",
        {words(11, f'3 + {r(12, 6)}')} remark"""),
    "reviews.csv": Input(600_000, 2, f"""i id, 1 + {r(1, 5)} stars, {stamp(2)} posted, {words(3, 4)} title,
        {words(4, f'5 + {r(5, 30)}')} || ', "really"' || chr(10) || {words(6, f'5 + {r(7, 30)}')} body"""),
    "floats.csv": Input(1_000_000, 0, ", ".join(
        f"({r(k, 10**17)}::DOUBLE / 3e16 - 1) * pow(10, {r(k + 50, 9)} - 6) x{k}" for k in range(10))),
    "wide.csv": Input(70_000, 0, ", ".join(
        f"CASE WHEN {r(k, 3)} > 0 THEN {r(k + 2000, 1000) if k % 2 else money(k + 2000, 1000)} END c{k}"
        for k in range(900))),
    "events.jsonl": Input(750_000, 2, f"""i id, {stamp(1)} AS "at", ['view','click','buy'][1 + {r(2, 3)}] kind,
        {{'id': {r(3, 10**6)}, 'plan': ['free','pro'][1 + {r(4, 2)}],
          'geo': {{'country': ['DE','US','JP'][1 + {r(5, 3)}], 'lat': {money(6, 9000)}}}}} AS "user",
        {money(7, 50000)} amount, {r(8, 2)} = 1 mobile,
        list_transform(range({r(9, 4)}), k -> 'tag' || k) tags, {words(10, 8)} message"""),
}

def spelled(salt: int, pattern: str) -> str:
    return f"strftime({stamp(salt)}, '{pattern}')"


def with_decimal_comma(number: str) -> str:
    return f"replace({number}::TEXT, '.', ',')"


def answer(k: int) -> str:
    given = r(k + 100, 100) if k % 2 else money(k + 100, 10000)
    return f"CASE WHEN {r(k, 5)} = 0 THEN 'NA' ELSE {given}::TEXT END q{k}"


# As offices export them. About 140 MB each.
EVERYDAY = {
    "american.csv": Input(1_500_000, 2, f"""i id, {spelled(1, '%m/%d/%Y %I:%M:%S %p')} opened,
        {spelled(2, '%-m/%-d/%Y')} due, format('{{:,.2f}}', {money(3, 10**9)}::DOUBLE) amount,
        ['Open','Closed','Pending'][1 + {r(4, 3)}] status, {spelled(5, '%H:%M:%S')} rung, {r(6, 5000)} units,
        {words(7, 3)} note"""),
    "european.csv": Input(1_800_000, 1, f"""i id, {spelled(1, '%d.%m.%Y')} booked, {spelled(2, '%d.%m.%Y %H:%M')} seen,
        {with_decimal_comma(money(3, 10**7))} amount, {with_decimal_comma(money(4, 2000))} rate, {r(5, 900)} units,
        {words(6, 4)} note""", r", DELIMITER ';', NEW_LINE '\r\n'"),
    "survey.csv": Input(1_500_000, 0, ", ".join(["i id", *map(answer, range(20))])),
}

ORDERS = INPUTS["orders.csv"]._replace(rows=950_000)

# About 100 MB each.
VARIANTS = {
    "mixed.csv": Input(750_000, 3, f"""md5(i::TEXT)::UUID "key", {r(1, 10**18)} - {5 * 10**17} big,
        TIME '00:00:00' + to_seconds({r(2, 86400)}) opened, {stamp(3)} + to_microseconds({r(4, 10**6)}) seen,
        concat_ws('.', 10, {r(5, 256)}, {r(6, 256)}, {r(7, 256)}) address, {r(8, 2)} = 1 active,
        CASE WHEN {r(9, 10)} = 0 THEN {money(10, 10**8)} END refund, lpad({r(11, 10**5)}::TEXT, 5, '0') zip,
        (({r(12, 180 * 10**6)} - {90 * 10**6}) * 0.000001)::DECIMAL(9,6) latitude"""),
    "crlf.csv": ORDERS._replace(options=r", NEW_LINE '\r\n'"),
    "quoted.csv": ORDERS._replace(rows=780_000, options=", FORCE_QUOTE *"),
    "unicode.csv": Input(650_000, 2, f"""i id, {stamp(1)} posted, {money(2, 10**5)} price,
        {words(3, 2, OTHER_WORDS)} title, {words(4, f'4 + {r(5, 14)}', OTHER_WORDS)} body"""),
    "last_row.csv": ORDERS._replace(rows=880_000, text_columns=4, select=f"""{ORDERS.select},
        CASE WHEN i = $last THEN 'unknown' ELSE {r(20, 10**5)}::TEXT END batch,
        CASE WHEN i = $last THEN '2.5' ELSE {r(21, 100)}::TEXT END weight"""),
    "months.csv": Input(1_000_000, 1, f"""i id, {spelled(1, '%d-%b-%Y')} booked, {spelled(2, '%b %-d, %Y')} due,
        {spelled(3, '%Y/%m/%d %H:%M')} seen, {spelled(4, '%-I:%M %p')} rung,
        format('{{:,}}', {r(5, 10**8)}) visitors, {words(6, 3)} note"""),
    "shuffled.jsonl": Input(550_000, 2, shuffled_object(
        id="i", at=stamp(1), kind=f"['view','click','buy'][1 + {r(2, 3)}]", amount=money(3, 50000),
        user=f"{{'id': {r(4, 10**6)}, 'plan': ['free','pro'][1 + {r(5, 2)}]}}", mobile=f"{r(6, 2)} = 1",
        message=words(7, 8)), ", HEADER false, QUOTE '', ESCAPE '', DELIMITER '|'", "csv"),
}
ALL = INPUTS | EVERYDAY | VARIANTS


def make(name, folder, scale):
    """The input of this name, which is written only if it is not in the folder yet."""
    spec = ALL[name]
    path, rows = folder / name, int(spec.rows * scale)
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        part, kind = path.with_suffix(".part"), spec.format or ("csv" if path.suffix == ".csv" else "json")
        select, target = spec.select.replace("$last", str(rows - 1)), str(part).replace("'", "''")
        query = f"COPY (SELECT {select} FROM range({rows}) t(i)) TO '{target}' (FORMAT {kind}{spec.options})"
        subprocess.run([sys.executable, "-c", WRITE], input=query, text=True, check=True, stdout=subprocess.DEVNULL)
        part.rename(path)
    return File(path, rows, spec.text_columns)
