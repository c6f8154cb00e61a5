"""An installed Linsang, used from an empty folder by someone who has no checkout."""

import json
import platform
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

CHECKOUT = Path(__file__).parents[2]
UV = shutil.which("uv") or CHECKOUT / ".build/uv/bin/uv"
PATIENCE_SECONDS = 120


def install_wheel(folder, python):
    """A new environment, with the wheel and what it asks for in the lock file's versions."""
    [wheel] = CHECKOUT.glob(f"dist/linsang-*-py3-none-linux_{platform.machine()}.whl")
    prefix, locked = folder / "linsang", folder / "locked.txt"
    for command in (
        ["export", "--project", CHECKOUT, "--frozen", "--no-emit-project", "-o", locked],
        ["venv", "--relocatable", "--python", python, prefix],
        ["pip", "install", "--python", prefix, "--constraint", locked, wheel],
    ):
        subprocess.run([UV, "--quiet", *command], cwd=folder, check=True)
    return prefix


class Installed:
    def __init__(self, prefix, folder):
        self.prefix, self.folder = prefix, folder
        self.environment = {"PATH": f"{prefix}/bin:/usr/bin:/bin", "HOME": str(folder)}

    def run(self, *command, **variables):
        result = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment | variables,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    @contextmanager
    def serving(self):
        log = self.folder / "server.log"
        with log.open("w") as output:
            server = subprocess.Popen(
                ["linsang", "serve", "--port", "0"],
                cwd=self.folder,
                env=self.environment,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not (serving := re.search(r"serving on (\S+)\n", log.read_text())):
                assert server.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            yield serving[1]
        finally:
            server.terminate()
            server.wait(PATIENCE_SECONDS)


def do_the_main_job(linsang):
    lines = linsang.run("linsang", "doctor", "--port", "0", "--json").splitlines()
    findings = {finding["check"]: finding for finding in map(json.loads, lines)}
    for part in ("engine", "console", "starter-rules"):
        assert findings[part]["status"] == "ok"
        assert str(linsang.prefix) in findings[part]["message"]
    assert "linsang-sender" in linsang.run("linsang-sender", "--help")

    with linsang.serving() as url, httpx.Client(base_url=url, trust_env=False, timeout=60) as http:
        token = linsang.run("linsang", "token", "create", "me", "--role", "admin").strip()
        http.headers["Authorization"] = f"Bearer {token}"
        linsang.run("linsang", "sample", "sample.pcap")
        upload = ["linsang", "upload", "sample.pcap", "--json"]
        investigation = json.loads(linsang.run(*upload, LINSANG_URL=url, LINSANG_TOKEN=token))

        query = {"q": "event_type:alert", "investigation": investigation["id"], "limit": 1000}
        alerts = http.get("/api/v1/events", params=query).json()["items"]
        rules = (CHECKOUT / "rules/starter.rules").read_text()
        fired = {alert["alert"]["signature_id"] for alert in alerts}
        assert fired == set(map(int, re.findall(r"sid:(\d+)", rules)))
        assert http.get("/api/v1/feeds/index").json()["items"]

        assets = re.findall(r'(?:src|href)="(/assets/[^"]+)"', http.get("/").text)
        assert any(asset.endswith(".js") for asset in assets)
        assert {http.get(asset).status_code for asset in assets} == {200}
