"""Writes the workbooks in this folder, with two writers that firn shares no code with. The tests only read them."""

import pathlib
from datetime import date, datetime, time, timedelta

import openpyxl
import xlsxwriter

HERE = pathlib.Path(__file__).parent
ROWS = [
    ["boat", "berth", "fee", "due", "seen", "opens", "paid"],
    ["Tern", "007", 1.1, date(2024, 2, 29), datetime(2024, 3, 1, 23, 59, 59, 999000), time(6, 30), True],
    ["Skúa <&>", None, -20, date(1999, 12, 31), datetime(2024, 3, 2), time(0, 0, 1), False],
]


def with_openpyxl(name: str, from_1904: bool) -> None:
    book = openpyxl.Workbook(iso_dates=False)
    if from_1904:
        book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904
    for row in ROWS:
        book.active.append(row)
    book.save(HERE / name)


def with_xlsxwriter(name: str, options: dict[str, bool]) -> None:
    with xlsxwriter.Workbook(HERE / name, options) as book:
        formats = {date: "d mmm yyyy", datetime: "dd/mm/yy hh:mm", time: "h:mm AM/PM"}
        sheet = book.add_worksheet("Boats")
        for r, row in enumerate(ROWS):
            for c, item in enumerate(row):
                sheet.write(r, c, item, book.add_format({"num_format": formats.get(type(item), "General")}))


def report() -> None:
    with xlsxwriter.Workbook(HERE / "report.xlsx") as book:
        lookup, sheet, staff = (book.add_worksheet(name) for name in ["Lookup", "Q1 & Q2", "Staff"])
        sheet.activate()
        lookup.hide()
        lookup.write_row("A1", ["not", "this"])
        sheet.merge_range("B2:F2", "Harbour dues", book.add_format({"bold": True}))
        sheet.write_row("B3", ["Printed", "Monday"])
        sheet.write_row("B5", ["quay", "zip", "twice", "share", "stay"])
        postal, hours = book.add_format({"num_format": "00000"}), book.add_format({"num_format": "[h]:mm"})
        sheet.write_rich_string("B6", "ea", book.add_format({"italic": True}), "st")
        sheet.write("C6", 2134, postal)
        sheet.write_formula("D6", "=2*21", None, 42)
        sheet.write_formula("E6", "=1/4", book.add_format({"num_format": "0%"}), 0.25)
        sheet.write_datetime("F6", timedelta(hours=36, minutes=5), hours)
        sheet.write_formula("B8", '="we"&"st"', None, "west")
        sheet.write("C8", 90210, postal)
        sheet.write_formula("D8", "=NA()", None, "#N/A")
        sheet.write_formula("E8", "=1/0", None, "#DIV/0!")
        staff.write_column("A1", ["name", "Ann\r_x0041_"])


if __name__ == "__main__":
    with_openpyxl("openpyxl.xlsx", from_1904=False)
    with_openpyxl("openpyxl-1904.xlsx", from_1904=True)
    with_xlsxwriter("shared.xlsx", {})
    with_xlsxwriter("inline-1904.xlsx", {"constant_memory": True, "date_1904": True})
    report()
