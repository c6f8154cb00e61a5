import typer

from linsang import flags
from linsang.commands import start_logging

app = typer.Typer()


@app.command("index", help="Store the events of a Kafka topic in Elasticsearch, until stopped.")
@app.command("replay", help="Try again to store the events in the dead-letter topic.")
@flags.grouped
def index_or_replay(
    context: typer.Context, kafka: flags.Kafka, elasticsearch: flags.Elasticsearch
) -> None:
    from linsang.pipeline import commands
    from linsang_ingest.kafka import pipeline

    if kafka is None:
        raise flags.missing("--kafka")
    if elasticsearch is None:
        raise flags.missing("--elasticsearch")
    start_logging()
    work = pipeline.replay if context.command.name == "replay" else pipeline.follow
    commands.run(work, kafka, elasticsearch)
