"""Makes Ctrl-C final.

KeyboardInterrupt normally unwinds the command. But it waits for long calls into C, such as
Numba's compiler or a large file's parser, and libraries can swallow it. So a thread hears of the
signal directly, and ends the process and its workers if they are still there a second later.
"""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_GRACE = 1.0


@contextmanager
def prompt_interrupt(exit_code: int) -> Iterator[None]:
    heard, announce = os.pipe()
    os.set_blocking(announce, False)

    def watch() -> None:
        with os.fdopen(heard, "rb", buffering=0) as signals:
            while True:
                number = signals.read(1)
                if not number:  # The command has ended, and closed the pipe.
                    return
                if number[0] == signal.SIGINT:
                    break
        time.sleep(_GRACE)
        for worker in multiprocessing.active_children():
            with suppress(ProcessLookupError):
                os.kill(worker.pid or os.getpid(), signal.SIGKILL)
        os._exit(exit_code)

    threading.Thread(target=watch, daemon=True).start()
    previous = signal.set_wakeup_fd(announce)
    try:
        yield
    finally:
        signal.set_wakeup_fd(previous)
        os.close(announce)
