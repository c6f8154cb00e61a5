"""A known number of packets for a sensor on the bed, and what the ledger makes of them."""

import os
import signal
import threading
from collections import Counter
from contextlib import contextmanager

from linsang.sample.packets import Capture, Endpoint

from .bed import frames_of
from .ledger import totals

RULE = 'alert udp any any -> any any (msg:"ping"; content:"ping"; sid:1;)'


class Traffic:
    """Sends numbered datagrams, each of which raises one alert if it is analysed."""

    def __init__(self, bed, sensor):
        self._bed, self._sensor, self.sent, self.pings = bed, sensor, 0, 0
        sensor.api.post("/rules", json={"text": RULE}).raise_for_status()
        sensor.wait_for_ruleset()

    def ping(self, count=200, filling=lambda: b""):
        """Returns their numbers."""
        numbers = range(self.pings, self.pings + count)
        self.pings += count
        self.send(self._frames(b"ping %d %b" % (number, filling()) for number in numbers))
        return set(numbers)

    @contextmanager
    def running(self, others=0):
        """Ten times a second: five pings, and so many packets that raise no alert."""
        done, quiet = threading.Event(), self._frames([bytes(1000)]) * others

        def keep_sending():
            while not done.wait(0.1):
                self.ping(5)
                self.send(quiet)

        sending = threading.Thread(target=keep_sending)
        sending.start()
        try:
            yield
        finally:
            done.set()
            sending.join()

    def overload(self):
        """More than the rings hold, while the engine cannot empty them."""
        engine = self._sensor.engine
        os.kill(engine, signal.SIGSTOP)
        self.send(self._frames([bytes(1400)]) * 100_000)
        os.kill(engine, signal.SIGCONT)

    def alerted(self):
        alerts = self._sensor.events("alert.signature_id:1")
        return Counter(int(alert["payload_printable"].split()[1]) for alert in alerts)

    def balance(self):
        """Waits until the ledger has every packet, and nothing is queued."""
        seen = []

        def settled():
            seen[:] = [totals(self._sensor.api)]
            return seen[0]["packets"]["seen"] >= self.sent and seen[0]["events"]["queued"] == 0

        try:
            self._bed.eventually(settled)
        finally:
            print(self.sent, seen)
        packets, events = seen[0]["packets"], seen[0]["events"]
        assert self.sent == packets["analysed"] + sum(packets["dropped_by"].values())
        assert events["made"] == events["stored"] + events["rejected"] + events["lost"]
        return packets, events

    def _frames(self, payloads):
        capture = Capture()
        for payload in payloads:
            capture.udp(0, Endpoint("10.0.0.1", 4000), Endpoint("192.0.2.1", 9), payload)
        return list(frames_of(capture.to_pcap()))

    def send(self, frames):
        self._bed.send(frames)
        self.sent += len(frames)
