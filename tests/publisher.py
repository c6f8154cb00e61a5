"""A publisher on loopback, a feed for it to serve, and Debian's suricata-update to compare."""

import hashlib
import io
import re
import subprocess
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Publisher:
    """Serves `files` by path, with ETags. Asked as a proxy, it answers in the same way."""

    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        self.files = {}
        """Bytes, or a status with headers and a body."""
        self.requests = []
        """The target, the headers and the answer's status of each."""


@contextmanager
def publishing():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            found = publisher.files.get(urlsplit(self.path).path, (404, {}, b"Not here"))
            if isinstance(found, bytes):
                etag = f'"{hashlib.sha256(found).hexdigest()}"'
                same = self.headers["If-None-Match"] == etag
                found = (304, {}, b"") if same else (200, {"ETag": etag}, found)
            status, headers, body = found
            publisher.requests.append((self.path, self.headers, status))
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        publisher = Publisher(server.server_port)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield publisher
        finally:
            server.shutdown()


def rule(sid, message="A rule", options="", rev=1, action="alert"):
    return (
        f'{action} tcp any any -> $HOME_NET any (msg:"{message}"; content:"mark {sid}"; '
        f"{options}{' ' * bool(options)}sid:{sid}; rev:{rev};)"
    )


def archive(files):
    """A tar.gz of files that are given as lists of lines."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, lines in files.items():
            data = "".join(f"{line}\n" for line in lines).encode()
            info = tarfile.TarInfo(name)
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))
    return packed.getvalue()


FEED = {
    "rules/acme-malware.rules": [
        rule(101, "ACME MALWARE Beacon", "flowbits:isset,acme.stage2; classtype:trojan-activity;"),
        rule(102, "ACME MALWARE Dropper", "classtype:trojan-activity; metadata:confidence High;"),
        "#" + rule(103, "ACME MALWARE Old loader", "classtype:trojan-activity;"),
        "# "
        + rule(104, "ACME MALWARE Stage two", "flowbits:isset,acme.1; flowbits:set,acme.stage2;"),
        rule(105, "ACME MALWARE Marker", "flowbits:set,x; noalert; classtype:trojan-activity;"),
        rule(106, "ACME MALWARE Withdrawn later"),
    ],
    "rules/acme-info.rules": [
        rule(201, "ACME INFO Stage one", "flowbits:set,acme.1;"),
        rule(202, "ACME INFO Chatter"),
        rule(203, "ACME INFO Wanted after all"),
    ],
    "rules/acme-scan.rules": [
        rule(301, "ACME SCAN Sweep", "threshold:type both, track by_src, count 5, seconds 60;"),
        rule(302, "ACME SCAN Heartbleed probe"),
        rule(303, "ACME SCAN Edge", "metadata:deployment Perimeter, confidence Low;"),
        rule(304, "ACME SCAN Inside", "metadata:deployment Internal;"),
        rule(305, "ACME SCAN Other generator", "gid:3;"),
    ],
    "rules/acme-deleted.rules": ["#" + rule(401, "ACME DELETED Old loader")],
}
TUNING = {
    "disable.conf": "# Too noisy here\ngroup:acme-info.rules\nre:heartbleed\n"
    "metadata: deployment perimeter\n3:305  # another generator\n",
    "enable.conf": "203\nre:Old loader\n",
    "drop.conf": "re:classtype:trojan-activity\n",
    "modify.conf": '301 "seconds \\d+" "seconds 3600"\nmodifysid 304 "^alert(.*)" | "reject${1}"\n',
    "threshold.config": "threshold gen_id 1, sig_id 102, type limit, track by_src, count 1, "
    "seconds 60\n",
}
UPDATED_FEED = FEED | {
    "rules/acme-malware.rules": [
        FEED["rules/acme-malware.rules"][0],
        rule(102, "ACME MALWARE Dropper M2", "classtype:trojan-activity;", rev=2),
        *FEED["rules/acme-malware.rules"][2:5],
        rule(107, "ACME MALWARE Broken", 'content:"unclosed;'),
        rule(108, "ACME MALWARE From the future", "telepathy:on;"),
        rule(109, "ACME MALWARE Twice, older"),
        'alert http any any -> any any (msg:"ACME MALWARE Listed host"; http.host; '
        "dataset:isset,acme-hosts,type string,load lists/hosts.lst; classtype:acme-own; sid:110;)",
    ],
    "rules/acme-new.rules": [rule(109, "ACME MALWARE Twice, newer", rev=2)],
    "rules/lists/hosts.lst": ["d2VhdGhlci5leGFtcGxl"],  # weather.example
    "rules/classification.config": ["config classification: acme-own,Seen by Acme,1", "nonsense"],
}


def actions(rules):
    """The action of each rule in a file that is not commented out, and whether it is silent."""
    found = {}
    for line in rules.splitlines():
        if line and not line.startswith("#") and "LINSANG" not in line:
            sid = int(re.search(r"; ?sid: ?(\d+)", line)[1])
            found[sid] = line.split()[0], "noalert;" in line
    return found


def suricata_update(folder, feed, tuning):
    """The rule file that it makes. It runs offline, with the feed put into its cache."""
    url = "file:///feed.tar.gz"
    cache = folder / "update/cache"
    cache.mkdir(parents=True)
    (cache / f"{hashlib.md5(url.encode()).hexdigest()}-feed.tar.gz").write_bytes(feed)
    (folder / "update.yaml").write_text(f"dist-rule-directory: {folder}/none\n")
    command = ["suricata-update", "--offline", "--quiet", "--no-test", "--no-reload", "--url", url]
    command += ["-D", folder, "-c", folder / "update.yaml", "--suricata-conf", folder / "none"]
    command += ["--suricata-version", "8.0.0"]
    for kind in ("disable", "enable", "drop", "modify"):
        (folder / f"{kind}.conf").write_text(tuning.get(f"{kind}.conf", ""))
        command += [f"--{kind}-conf", folder / f"{kind}.conf"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr + done.stdout
    return (folder / "rules/suricata.rules").read_text()
