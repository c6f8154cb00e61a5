from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from linsang.accounts.roles import Role

Username = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=64)]


class SetupState(BaseModel):
    needed: bool = Field(description="True until the first admin exists.")


class FirstAdmin(BaseModel):
    secret: str = Field(max_length=256, description="The one-time secret that the server printed.")
    username: Username
    password: str = Field(min_length=8, max_length=1024)


class Credentials(BaseModel):
    username: Username
    password: str = Field(max_length=1024)


class Session(BaseModel):
    username: str
    role: Role
    csrf_token: str = Field(description="Goes in `X-CSRF-Token` on requests that change anything.")
