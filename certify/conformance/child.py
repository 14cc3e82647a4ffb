"""The process in which a user's solver runs: read pickled `Call`s from the parent, and write `Reply`s."""

import faulthandler
import os
import pickle
import queue
import random
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import BinaryIO

import numpy as np

from certify.user_code import load_function

from .calls import InProcess
from .command import Command
from .process import COMPILING, COMPILING_SECONDS, Target, relay


def main() -> None:
    requests, replies = _private_pipes()
    faulthandler.enable()
    inbox: queue.SimpleQueue = queue.SimpleQueue()
    threading.Thread(target=_until_orphaned, args=(requests, inbox), daemon=True).start()

    sending = threading.Lock()

    def send(message: object) -> None:
        with sending:
            pickle.dump(message, replies)
            replies.flush()

    threading.Thread(target=_report_compiling, args=(threading.get_ident(), send), daemon=True).start()
    try:
        target = inbox.get()
        solver = _load(target)
    except ValueError as error:
        return send(str(error))
    send("")
    while (call := inbox.get()) is not None:
        # A randomised solver then gives the same answer whichever process it runs in.
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002
        # The parent enforces the limit. Should it be gone, this ends even a hang that holds the interpreter lock.
        faulthandler.dump_traceback_later(target.timeout + COMPILING_SECONDS + 10, exit=True)
        reply = solver(call)
        faulthandler.cancel_dump_traceback_later()
        send(reply)
    return None


def _load(target: Target) -> InProcess:
    os.chdir(target.folder)
    sys.argv = [target.name]
    return InProcess(
        Command(target.name) if target.is_command else load_function(target.name), target.weights
    )


def _private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Take over standard input and output, so that a solver which prints or prompts cannot disturb them."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def _report_compiling(solver_thread: int, send: Callable[[object], None]) -> None:
    """Numba can take a minute over a solver's first call, and that is no hang."""
    while True:
        time.sleep(0.2)
        if frame := sys._current_frames().get(solver_thread):
            modules = (each.f_globals.get("__name__") for each, _ in traceback.walk_stack(frame))
            if "numba.core.dispatcher" in modules:
                send(COMPILING)


def _until_orphaned(requests: BinaryIO, inbox: queue.SimpleQueue) -> None:
    relay(requests, inbox)
    if os.name == "posix":
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


if __name__ == "__main__":
    main()
