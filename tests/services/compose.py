"""A copy of the Compose project, so that a test's secrets never meet the developer's."""

import json
import os
import shutil
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
COMPOSE = CHECKOUT / ".build/docker-compose"


class Project:
    def __init__(self, folder, inside=(), **variables):
        self.folder, self._inside = folder, inside
        self._environment = {"PATH": os.environ["PATH"], "HOME": str(folder)} | variables
        shutil.copytree(CHECKOUT / "compose", folder / "compose")
        for name in ("compose.yaml", "Makefile"):
            shutil.copy(CHECKOUT / name, folder)

    def run(self, *command, check=True, **variables):
        result = subprocess.run(
            [*self._inside, "env", "-C", self.folder, *command],
            env=self._environment | variables,
            capture_output=True,
            text=True,
            timeout=900,
        )
        assert not (check and result.returncode), result.stdout + result.stderr
        return result

    def compose(self, *arguments):
        return self.run(COMPOSE, *arguments).stdout

    def services(self):
        return json.loads(self.compose("config", "--format", "json"))["services"]

    def settings(self):
        lines = (self.folder / ".env").read_text().splitlines()
        return {name: value.strip("'") for name, value in (line.split("=", 1) for line in lines)}
