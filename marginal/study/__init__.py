"""The simulation study of Roumpelaki et al. (2016)."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pcalg_bridge import InputError
from pcalg_bridge.common import PathLike
from pcalg_bridge.session import version_notes

from ..output import check_folder, csv_files, to_json, write_files
from ..resampling import Workers, merge
from .checkpoints import SETTINGS
from .claims import PAG_HEADING, against, claims_markdown, claims_table
from .estimates import Estimates
from .running import run_trials
from .settings import READINGS, SHARED_OPTIONS, Study, fits_in_all
from .trial import Trial
from .truth import TRUTHS

FORMAT_VERSION = 1
_MAIN_FILES = ("consistency.csv", "auc.csv", "roc.csv", "claims.csv", "claims.md", "manifest.json")


@dataclass(frozen=True, eq=False)
class Replication:
    """The main files that `replicate` wrote.

    Attributes
    ----------
    consistency : DataFrame
        How the marginals' claims stand to the full PAG's, by density, variant and marginal size.
    auc : DataFrame
        Each ranking's area under the ROC curve, with a 95% interval over the DAGs.
    claims : DataFrame
        Each claim of the paper beside this run's figure. They are judged only if the study has
        the paper's variables, densities, variants and marginal sizes.
    manifest : dict
        The settings, versions and warnings, and how many fits ran, failed and were verified.

    Examples
    --------
    >>> import marginal
    >>> study = marginal.Study(variables=6, graphs=2, resamples=3, variants=["mfci"], verify=0)
    >>> done = marginal.replicate("small-study", study, n_jobs=1)
    >>> done.consistency["density"].unique().tolist()
    [0.1, 0.2]
    """

    consistency: pd.DataFrame
    auc: pd.DataFrame
    claims: pd.DataFrame
    manifest: dict[str, Any]


def replicate(
    out: PathLike,
    study: Study | None = None,
    *,
    n_jobs: int = -1,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Replication:
    """Run the study, and write its tables and figures to the folder `out`.

    Each DAG's results are saved as they finish, so the same call resumes an interrupted run.
    A folder that holds a study with other settings is refused. Only the time limit may change.

    Parameters
    ----------
    out : str or path
        The folder for the results and the checkpoints.
    study : Study, optional
        What to simulate and fit; by default the paper's study.
    n_jobs, scheduler, progress
        As in `analyze`. The result does not depend on them.

    Returns
    -------
    Replication
        The main tables.

    Examples
    --------
    >>> import marginal
    >>> study = marginal.Study(variables=6, graphs=2, resamples=3, variants=["mfci"], verify=0)
    >>> marginal.replicate("small-study", study, n_jobs=1).manifest["failed_fits"]
    0
    """
    study, folder = study or Study(), Path(out)
    if not isinstance(study, Study):
        raise InputError(f"study must be a Study, not {study!r}")
    workers, checkpoints = Workers(n_jobs, scheduler, progress), folder / "checkpoints"
    check_folder(folder, _MAIN_FILES, overwrite=True)
    if not (checkpoints / SETTINGS).exists() and any((folder / f).exists() for f in _MAIN_FILES):
        raise InputError(f"{folder} holds results that cannot be resumed", "Choose another folder.")
    trials = run_trials(study, checkpoints, workers)

    estimates, manifest = Estimates(study, trials), _manifest(study, trials)
    rocs = {truth: estimates.roc_table(truth) for truth in TRUTHS}
    tables = {
        "consistency": estimates.consistency_table(),
        "consistency_by_graph": estimates.by_graph,
        "auc": estimates.auc_table(),
        "auc_by_graph": estimates.accuracy_by_graph(),
        **{f"{TRUTHS[truth]}roc": roc for truth, roc in rocs.items()},
        "claims": claims_table(estimates),
    }
    files = csv_files(tables) | _pictures(tables["consistency"], tables["auc"], rocs)
    files |= {"claims.md": claims_markdown(tables["claims"]), "manifest.json": to_json(manifest)}
    write_files(folder, files)
    return Replication(tables["consistency"], tables["auc"], tables["claims"], manifest)


def _manifest(study: Study, trials: list[Trial]) -> dict[str, Any]:
    verified = [outcome for trial in trials for outcome in trial.verified]
    tallies = [t for trial in trials for group in trial.tallies.values() for t in group.values()]
    versions = merge(trial.versions for trial in trials)
    return {
        "format_version": FORMAT_VERSION,
        "seed": study.seed,
        "settings": asdict(study),
        "versions": versions,
        "notes": version_notes(versions),
        "fits": fits_in_all(study),
        "failed_fits": sum(counts.failed for counts in tallies),
        "graphs_with_timeouts": sum(trial.timed_out_after is not None for trial in trials),
        "verification": {"compared": verified.count(True), "timed_out": verified.count(False)},
    }


def _pictures(
    consistency: pd.DataFrame, auc: pd.DataFrame, rocs: dict[str, pd.DataFrame]
) -> dict[str, bytes]:
    from ..output import charts  # Workers import this package, and need no matplotlib.
    from .figures import figures

    return {name: charts.png(chart) for name, chart in figures(consistency, auc, rocs).items()}
