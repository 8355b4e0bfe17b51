"""The parts that every kind of file that users type is made of."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

FORMAT_VERSION = 1


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("write a number here, not true or false")
    return value


Number = Annotated[float, BeforeValidator(_not_a_flag)]
Count = Annotated[int, BeforeValidator(_not_a_flag)]
Share = Annotated[Number, Field(ge=0, le=1)]
# A robot's name is its ROS namespace.
Name = Annotated[str, Field(pattern=r"^[A-Za-z](_?[A-Za-z0-9])*$", max_length=32)]


class KeyProblem(ValueError):
    """What is wrong with one key of a file."""

    def __init__(self, key: str, advice: str) -> None:
        super().__init__(f"{key}: {advice}" if key else advice)
        self.key = key


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True
    )

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, data: Any) -> Any:
        """A section whose lines are all commented out reads as null."""
        if not isinstance(data, dict):
            return data
        return {k: v for k, v in data.items() if v is not None or k not in cls.model_fields}
