"""What the server reads from its environment."""

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from trodden.errors import InvalidInput
from trodden.protocol.tokens import checked_token

Token = Annotated[SecretStr | None, BeforeValidator(checked_token)]
Hosts = Annotated[
    frozenset[str], NoDecode, BeforeValidator(lambda text: re.findall(r"[^,\s]+", text.lower()))
]
Level = Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TRODDEN_", env_ignore_empty=True, validate_default=False
    )

    token: Token = None
    read_token: Token = None
    allowed_hosts: Hosts = frozenset()
    log_level: Level = "info"

    @model_validator(mode="after")
    def _reading_is_the_lesser_right(self) -> Self:
        if self.read_token and self.token in (None, self.read_token):
            raise ValueError("TRODDEN_READ_TOKEN needs a TRODDEN_TOKEN that differs from it")
        return self


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
    variable = "".join(f"TRODDEN_{field}: ".upper() for field in fault["loc"])
    # Raised out here, so that it has no context, which would show the tokens.
    raise InvalidInput(variable + fault["msg"].removeprefix("Value error, "))
