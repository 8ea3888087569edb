"""A default analysis of each public table, with its knowledge file: ``public_tables.py FOLDER``.

Where a table is refused, the flags that the refusal gives are added, as a user would add them.
"""

import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from commands import cost_of
from markdown_table import print_table

# The start of each table's name, and that of its knowledge file.
TABLES = {
    "cites": "cites",
    "college-plans": None,
    "airfoil": "airfoil",
    "auto-mpg": "auto-mpg",
    "pima": "pima",
    "abalone": "abalone",
    "sachs.2005.discrete": "sachs",
    "sachs.2005.continuous.txt": "sachs",
    "winequality": "wine",
    "algerian": "algerian",
    "crx": None,
    "sachs.2005.continuous.discrete": "sachs",
    "hitters": None,
    "student": "student",
    "adult": None,
    "depression-coping": None,
    "residential-building": None,
    "myocardial-infarction": None,
}
# The README's cohort.
WRITE_PBC = (
    'died <- with(survival::pbc, ifelse(time > 1461, "no", ifelse(status == 2, "yes", NA)));'
    "write.csv(cbind(survival::pbc, died), commandArgs(TRUE))"
)
PBC_FLAGS = (
    "--drop id time status --outcome died --randomized trt --tier age sex --tier ascites hepato "
    "spiders edema bili chol albumin copper alk.phos ast trig platelet protime stage --tier trt "
    "--tier died"
)


def measure(arguments: list[object]) -> dict[str, str]:
    cost, refusals = cost_of("analyze", *arguments), []
    while cost.refused:
        refusals.append(f"{cost.seconds:.1f}")
        arguments += shlex.split(cost.output.split("To go on, add:")[1])
        cost = cost_of("analyze", *arguments)
    print(cost.output, file=sys.stderr)
    said = " ".join(cost.output.split())
    (rows, columns, test), *_ = re.findall(
        r"([\d,]+) rows and (\d+) variables \(\w+, ([\w-]+)", said
    )
    return {
        "Rows x columns": f"{rows} x {columns}",
        "Test": f"`{test}`",
        "Refusal (s)": ", ".join(refusals),
        "Analysis (s)": f"{cost.seconds:.1f}",
        "CPU (s)": f"{cost.cpu_seconds:.1f}",
    }


def main(data: Path) -> None:
    jobs: dict[str, list[object]] = {}
    for name, knowledge in TABLES.items():
        jobs[name] = [next(data.glob(f"{name}*"))]
        if knowledge:
            jobs[name] += ["--knowledge", next(data.glob(f"knowledge/{knowledge}*"))]
    with tempfile.TemporaryDirectory() as folder:
        pbc = Path(folder, "pbc.csv")
        subprocess.run(["Rscript", "-e", WRITE_PBC, pbc], check=True)
        jobs["pbc"] = [pbc, *PBC_FLAGS.split()]
        rows = [{"Table": name} | measure(arguments) for name, arguments in jobs.items()]
    print_table(pd.DataFrame(rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
