"""Own data folders with empty files for photos, which is all that reading needs."""

import openpyxl


def write_classes(folder, names, table=None, file="attributes.csv"):
    for name in names:
        (folder / "images" / name).mkdir(parents=True)
        (folder / "images" / name / "1.jpg").touch()
    if table is not None:
        (folder / file).write_bytes(table if isinstance(table, bytes) else table.encode())
    return folder


def add_unlabelled(folder):
    (folder / "unlabelled").mkdir()
    (folder / "unlabelled" / "1.jpg").touch()


def write_workbook(file, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)


def attributes_by_class(dataset):
    return dict(zip(dataset.classes, dataset.attributes.tolist(), strict=True))
