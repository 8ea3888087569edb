"""Files as they are written: whole folders, CSV and JSON. `charts` loads matplotlib, on demand."""

from .fields import CONVERTER, field, pack, reading, require, unpack, within
from .folders import check_folder, recover, write_files
from .formats import csv_files, read_versioned, to_csv, to_json
