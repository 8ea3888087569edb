"""Files as they are written: whole folders, CSV and JSON. `charts` loads matplotlib, on demand."""

from .fields import CONVERTER, array, field, opened, pack, reading, require, unpack, within
from .folders import check_folder, recover, write_files
from .formats import csv_files, to_csv, to_json
