"""The subcommands of `linsang`. Each imports what it needs as it runs, so all start quickly."""

import logging


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    for package in ("linsang", "linsang_ingest"):
        logging.getLogger(package).setLevel(logging.INFO)
