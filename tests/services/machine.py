"""A throwaway machine on the capture bed, with systemd as its first process.

It sees this machine's files through an overlay in memory, and the kernel's settings read-only. None
of this machine's enabled units start in it.
"""

import subprocess
from contextlib import suppress
from pathlib import Path

_BOOT = """
mount -t tmpfs tmpfs "$1"
cd "$1"
mkdir upper work root
mount -t overlay -o lowerdir=/,upperdir=upper,workdir=work overlay root
cd root
mkdir -p opt/linsang old
mount --bind "$2" opt/linsang
for folder in dev run tmp; do mount -t tmpfs tmpfs $folder; done
for device in null zero full random urandom tty; do cp -a /dev/$device dev; done
mkdir dev/pts dev/shm
mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
ln -s pts/ptmx dev/ptmx
mount -t proc proc proc
mount --bind -o ro proc/sys proc/sys
mount -t sysfs -o ro sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup
pivot_root . old
umount --lazy /old
for folder in /etc/systemd/system /lib/systemd/system/*.wants /lib/systemd/system-generators; do
    mount -t tmpfs -o mode=755 tmpfs $folder
done
exec setpriv --bounding-set=-sys_time,-sys_module,-sys_boot,-sys_rawio,-audit_control,-audit_read \
    env --ignore-environment container=test /lib/systemd/systemd --unit=systemd-journald.service
"""


class Machine:
    def __init__(self, bed, prefix):
        """`prefix` is its /opt/linsang."""
        mounts = subprocess.check_output(["findmnt", "-nt", "cgroup2", "-o", "TARGET"], text=True)
        own = Path("/proc/self/cgroup").read_text().rpartition("0::/")[2].strip()
        self._cgroup = Path(mounts.split()[0], own, f"linsang-{bed.pid}")
        self._cgroup.mkdir()
        self._eventually = bed.eventually
        (top := bed.folder / "machine").mkdir()
        join = ["sh", "-ec", 'echo $$ > "$0/cgroup.procs"; exec "$@"', self._cgroup]
        apart = ["unshare", "--mount", "--pid", "--uts", "--ipc", "--cgroup", "--kill-child"]
        self._holder = subprocess.Popen(
            [*join, *bed.inside, *apart, "sh", "-ec", _BOOT, "boot", top, prefix],
            stdin=subprocess.DEVNULL,
        )

    def wait(self):
        self._eventually(lambda: self._cgroup.joinpath("system.slice").exists())
        self._eventually(lambda: "running" in self.run("systemctl is-system-running || true"))
        return self

    def run(self, script):
        children = Path(f"/proc/{self._holder.pid}/task/{self._holder.pid}/children")
        inside = ["nsenter", f"--target={children.read_text().strip()}", "--all"]
        result = subprocess.run(
            [*inside, "sh", "-ec", script],
            env={"PATH": "/usr/sbin:/usr/bin"},
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def close(self):
        with suppress(AssertionError, OSError):
            print(self.run("journalctl --no-pager"))  # Pytest shows it if the test failed.
        self._holder.kill()
        self._holder.wait()
        self._eventually(lambda: "populated 0" in (self._cgroup / "cgroup.events").read_text())
        for folder in sorted(self._cgroup.glob("**/"), reverse=True):
            folder.rmdir()
