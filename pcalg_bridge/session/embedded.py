"""The embedded R session. This is the only module that imports rpy2.

R starts on first use. It is not thread-safe, so one lock covers every call, and no R object
outlives the call: arguments and results are NumPy arrays, scalars and dicts.
"""

import atexit
import functools
import os
import shutil
import signal
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import resources
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from ..common import Caveat, RError, SetupError, advice, lacks_memory
from .environment import environment, users_own_r_files
from .interrupts import deferred_ctrl_c, in_main_thread, uninterrupted

PCALG_VERSION = "2.7-12"  # The one that r/install.R installs.
_SOURCES = ("guard.R", "independence.R", "fci.R", "learners.R", "dags.R", "survival.R")
_CLEAN_START = ("--no-restore", "--no-init-file")
_WAIT_TO_FORK = 2.0  # Seconds.
_lock = threading.RLock()
_forked_in_a_call = False


def call(function: str, *, time_limit: float | None = None, **arguments: Any) -> Any:
    """Call a function of ``r/``. One argument may be a function, which returns a float to R.

    One that is None is left out. R's errors become `RError`, and its warnings become Python's.
    """
    if _forked_in_a_call:
        raise SetupError(
            "this process was forked while another thread was in R, so its copy of R is unusable",
            "Start processes with multiprocessing's 'spawn' method.",
        )
    with _lock:
        if not has_started():
            with uninterrupted():
                _session()
        while _session().warnings:
            warnings.warn(_session().warnings.pop(), RuntimeWarning, stacklevel=2)
        reply = _session().call(function, arguments, time_limit)
    for message in reply["messages"]:
        warnings.warn(f"R: {message}", RuntimeWarning, stacklevel=2)
    return reply["value"]


def start_in_background() -> None:
    """Load pcalg beside other work. The first call waits for it, and meets any failure again.

    Call this before starting threads. R itself starts here, since it then adds to the environment,
    and a thread that reads the environment at that moment can crash the process.
    """

    def load() -> None:
        with _lock, suppress(Exception):
            _session()

    if _interpreter.cache_info().currsize or _forked_in_a_call:
        return
    with _lock, suppress(SetupError), uninterrupted():
        _interpreter()
        thread_pools()
        threading.Thread(target=load, name="load pcalg").start()


@functools.cache
def thread_pools() -> ThreadpoolController:
    """Those of BLAS. They are looked for once, before we start any thread.

    The search holds a lock of the system's loader, and deadlocks if another thread loads a library.
    """
    return ThreadpoolController()


def has_started() -> bool:
    return bool(_session.cache_info().currsize)


def describe() -> dict[str, list[str]]:
    """Versions and locations of R and pcalg."""
    return dict(call("describe_session"))


def version_notes(versions: Mapping[str, str]) -> list[str]:
    """A warning if the `versions` of a run hold a pcalg other than the tested one."""
    found = versions.get("pcalg", PCALG_VERSION)
    if found == PCALG_VERSION:
        return []
    long = (
        f"This run uses pcalg {found}, but this package is tested with {PCALG_VERSION} only, and "
        "graphs may differ. Its script r/install.R installs that version."
    )
    return [Caveat("untested pcalg", long)]


def script_path(name: str) -> Path:
    return Path(str(resources.files("pcalg_bridge.r") / name))


@functools.cache
def _session() -> "_Session":
    return _Session()


def _before_fork() -> None:
    """A copy of R works only if it is made between calls. A long call is not waited for."""
    _lock.acquire(timeout=_WAIT_TO_FORK)


def _after_fork_in_parent() -> None:
    with suppress(RuntimeError):  # The wait ran out.
        _lock.release()


def _after_fork_in_child() -> None:
    global _forked_in_a_call, _lock
    try:
        _lock.release()
    except RuntimeError:
        _forked_in_a_call, _lock = True, threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork,
        after_in_parent=_after_fork_in_parent,
        after_in_child=_after_fork_in_child,
    )


def _setup_error(cause: str, remedy: str) -> SetupError:
    if lacks_memory(cause):  # R is then installed, so the usual advice would mislead.
        return SetupError("there is too little memory to start R and pcalg", advice.TO_FIND_MEMORY)
    return SetupError(cause, remedy)


def _start_r() -> tuple[Any, bool]:
    """rpy2's interface, and whether R starts here. The user's program may have started it."""
    try:
        from rpy2 import rinterface

        Path(rinterface.openrlib.R_HOME, "library", "base").stat()  # Or R would end the process.
    except Exception as error:  # rpy2 raises ValueError, RuntimeError or OSError without R.
        cause = f"R cannot be started ({str(error) or type(error).__name__})"
        raise _setup_error(cause, advice.TO_INSTALL_R) from error
    embedded = rinterface.embedded
    fresh = not (embedded.isinitialized() or embedded.is_r_externally_initialized())
    if fresh:
        embedded.set_initoptions((*embedded.get_initoptions(), *_CLEAN_START))
    handler = signal.getsignal(signal.SIGINT)
    warnings.filterwarnings("ignore", r"\s*R is not initialized by the main thread")
    rinterface.initr()
    if in_main_thread():
        signal.signal(signal.SIGINT, handler)  # rpy2 has installed its own.
    # R measures its stack from that of the thread that started it, so the check must be off.
    rinterface.openrlib.rlib.R_CStackLimit = rinterface.openrlib.ffi.cast("uintptr_t", -1)
    return rinterface, fresh


def _let_go_of_r_objects(error: BaseException) -> None:
    """Its traceback holds the callback's arguments, which would be freed outside the lock."""
    if error.__traceback__ is None:
        return
    frame: FrameType | None = error.__traceback__.tb_frame
    with suppress(RuntimeError):  # At the first frame that still runs.
        while frame:
            caller = frame.f_back
            frame.clear()
            frame = caller


@functools.cache
def _interpreter() -> tuple[Any, Any, bool]:
    """rpy2's interface, the environment in R that holds our functions, and whether R is new."""
    own_files = users_own_r_files()
    # R's usual packages load later, with pcalg. rpy2 also runs an Rscript, which needs none.
    with environment(own_files | {"R_PROFILE_USER": os.devnull, "R_DEFAULT_PACKAGES": "NULL"}):
        r, fresh = _start_r()
        # Under the base environment, nothing in the user's own R workspace can mask a name.
        sources = r.baseenv["new.env"](parent=r.baseenv)
        r.baseenv["sys.source"](str(script_path("session.R")), envir=sources)
        if fresh:  # rpy2 never ends R, which would leave its temporary folder behind.
            atexit.register(shutil.rmtree, r.baseenv["tempdir"]()[0], ignore_errors=True)
            sources["read_user_profile"](own_files["R_PROFILE_USER"], os.devnull)
    return r, sources, fresh


class _Session:
    def __init__(self) -> None:
        r, sources, fresh = _interpreter()
        self._r = r
        with self._polling_for_signals():
            if problem := sources["pcalg_problem"](fresh)[0]:
                raise _setup_error(problem, advice.TO_INSTALL_PCALG)
        for name in _SOURCES:
            r.baseenv["sys.source"](str(script_path(name)), envir=sources)
        version = self._to_python(sources["describe_session"]())["pcalg"][0]
        self.warnings = version_notes({"pcalg": version})  # For the first call to give.
        self._call_safely = sources["call_safely"]
        # One R function stands for every Python one. R crashes on calling one whose wrapper is
        # gone, and rpy2 never frees what it has wrapped.
        self._python_function = r.rternalize(self._call_back)
        self._in_progress: list[tuple[Any, list[BaseException]]] = []  # A callback may call R.

    def call(self, function: str, arguments: dict[str, Any], time_limit: float | None) -> Any:
        callback = next((value for value in arguments.values() if callable(value)), None)
        raised: list[BaseException] = []
        # By R's interrupt flag: its setTimeLimit raises an error that any try() absorbs.
        with self._polling_for_signals(), deferred_ctrl_c(self._set_interrupt, time_limit):
            self._in_progress.append((callback, raised))
            try:
                reply = self._to_python(self._call_safely(function, self._to_r(arguments)))
            finally:
                self._in_progress.pop()
            if raised:
                _let_go_of_r_objects(raised[0])
                raise raised[0]
            if "error" in reply:
                message = reply["error"][0]
                raise RError(message, advice.TO_FIND_MEMORY if lacks_memory(message) else "")
        return reply

    @contextmanager
    def _polling_for_signals(self) -> Iterator[None]:
        """R's polls wait for the GIL thousands of times. Only the main thread gets signals."""
        library = self._r.openrlib.rlib
        poll = library.ptr_R_ProcessEvents
        if not in_main_thread():
            library.ptr_R_ProcessEvents = self._r.openrlib.ffi.NULL
        try:
            yield
        finally:
            library.ptr_R_ProcessEvents = poll

    def _set_interrupt(self, pending: bool) -> None:
        self._r.openrlib.rlib.R_interrupts_pending = int(pending)

    def _to_r(self, value: Any) -> Any:
        if isinstance(value, dict):
            given = {key: self._to_r(item) for key, item in value.items() if item is not None}
            return self._r.baseenv["list"](**given)
        if isinstance(value, np.ndarray):
            real = value.dtype.kind == "f"
            flat = np.array(value.ravel(order="F"), dtype=np.float64 if real else np.int32)
            kind = self._r.FloatSexpVector if real else self._r.IntSexpVector
            vector = kind.from_memoryview(flat.data) if flat.size else kind(())
            if value.ndim == 2:
                vector.do_slot_assign("dim", self._r.IntSexpVector(value.shape))
            return vector
        return self._python_function if callable(value) else value

    def _call_back(self, *arguments: Any) -> Any:
        function, raised = self._in_progress[-1]
        try:
            if not raised:
                return float(function(*map(self._to_python, arguments)))
        except BaseException as error:  # rpy2 would only log it, and R would carry on.
            raised.append(error)
        return self._r.NULL  # pcalg stops at a p-value of length zero.

    def _to_python(self, value: Any) -> Any:
        types = self._r.RTYPES
        if value.typeof == types.VECSXP:
            names = list(value.do_slot("names"))
            return dict(zip(names, map(self._to_python, value), strict=True))
        if value.typeof == types.STRSXP:
            return list(value)
        if value.typeof == types.NILSXP:
            return np.empty(0, np.int32)
        if len(value) == 0:
            shape = value.do_slot("dim") if "dim" in list(value.list_attrs()) else (0,)
            return np.empty(tuple(shape), np.int32)
        # Not by .memoryview(): each call loses a reference to None, until Python 3.11 aborts.
        return np.array(value)
