"""Runs a conformance corpus, and holds the failures against the list of known ones.

The list may only shrink: a case that fails and is not on it is a regression, and one that passes
must be taken off it, which `--shrink` does.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

KNOWN = Path(__file__).with_name("failing.txt")


def failures(corpus: Path, engine: Path) -> set[str]:
    command = [str(corpus / "run"), "--engine", str(engine), "--vacuous", "-v", "--min-pass", "0"]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    failed = set(re.findall(r"^FAIL (\S+?):", output, re.MULTILINE))
    total = re.search(r"^conformance: (\d+) passed, (\d+) failed$", output, re.MULTILINE)
    if not total or int(total[2]) != len(failed):
        sys.exit(f"The corpus's runner said something unexpected:\n{output[-2000:]}")
    print(*re.findall(r"^\S+ +\d+/\d+ .*%$", output, re.MULTILINE), sep="\n")
    print(f"{total[1]} cases pass, and {total[2]} do not yet.")
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", type=Path, required=True)
    parser.add_argument("--corpus", default="", help="its folder, which holds the runner `run`")
    parser.add_argument("--shrink", action="store_true", help="take passing cases off the list")
    options = parser.parse_args()
    if not options.corpus:
        print("No conformance corpus was given, so none was checked. Set CONFORMANCE=folder.")
        return 0
    corpus = Path(options.corpus).resolve()
    if not (corpus / "run").is_file():
        sys.exit(f"{corpus} is no conformance corpus: it has no `run`.")

    failed, known = failures(corpus, options.engine.resolve()), set(KNOWN.read_text().split())
    mended = {case for case in known - failed if (corpus / "cases" / case).is_dir()}
    if options.shrink:
        KNOWN.write_text("".join(f"{case}\n" for case in sorted(known - mended)))
        mended = set()
    for case in sorted(failed - known):
        print(f"Regression: {case} fails.")
    for case in sorted(mended):
        print(f"{case} passes now. Take it off {KNOWN.name}, with --shrink.")
    return 1 if failed - known or mended else 0


if __name__ == "__main__":
    sys.exit(main())
