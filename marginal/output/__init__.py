"""Files as they are written: whole folders, CSV and JSON. `charts` loads matplotlib, on demand."""

from .folders import check_folder, read_versioned, recover, to_csv, to_json, write_files
