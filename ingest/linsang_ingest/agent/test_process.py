import signal
import threading
import time
from contextlib import closing

from linsang_ingest.agent.process import LiveEngine


def test_a_wait_for_a_message_ends_though_a_signals_handler_outlasts_it(tmp_path):
    previous = signal.signal(signal.SIGUSR1, lambda *_: time.sleep(0.6))
    interrupt = threading.Timer(0.1, signal.pthread_kill, [threading.get_ident(), signal.SIGUSR1])
    with (
        (tmp_path / "lock").open("w") as lock,
        closing(LiveEngine(["sleep", "15"], tmp_path, lock)) as engine,
    ):
        interrupt.start()
        try:
            # A wait without end would get the message that the engine has ended.
            assert engine.message(0.5) is None
        finally:
            interrupt.join()
            signal.signal(signal.SIGUSR1, previous)
