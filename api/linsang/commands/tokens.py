from contextlib import closing
from typing import Annotated

import typer

from linsang.accounts.roles import Role
from linsang.flags import DataDir, option
from linsang.settings import Settings

app = typer.Typer(help="API tokens.", no_args_is_help=True)


@app.command("create")
def create_token(
    name: Annotated[str, typer.Argument(help="What the token is for; shown beside its work.")],
    role: Annotated[Role, option("--role", "What it may do.")] = Role.VIEWER,
    data_dir: DataDir = Settings.data_dir,
) -> None:
    """Print a new token. The server need not be running."""
    from linsang.accounts.service import Accounts
    from linsang.data_folder import DataFolder
    from linsang.database import Database

    if not name.strip() or not name.isprintable():
        raise typer.BadParameter("A token's name must be printable text.")
    with closing(Database(DataFolder(data_dir).database)) as database:
        print(Accounts(database).create_token(name.strip(), role))
