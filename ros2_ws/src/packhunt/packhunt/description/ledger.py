"""Where each figure of a robot type came from, for `packhunt describe`."""

from typing import Literal, NamedTuple, TypeVar

T = TypeVar("T")
Standing = Literal["read", "given", "assumed", "missing", "note"]


class Fact(NamedTuple):
    key: str
    value: object
    standing: Standing
    source: str


class Ledger(list[Fact]):
    def pick(self, key: str, given: T | None, *read: tuple[T | None, str], assumed: T) -> T:
        """The user's word, or else the first that a maker's file has, or else a guess."""
        facts = [Fact(key, given, "given", ""), *(Fact(key, v, "read", by) for v, by in read)]
        self.append(
            next((f for f in facts if f.value is not None), Fact(key, assumed, "assumed", ""))
        )
        return self[-1].value  # type: ignore[return-value]

    def need(
        self, key: str, given: T | None, *read: tuple[T | None, str], why: str, meanwhile: T
    ) -> T:
        """As `pick`, where a guess would not be safe. Reading goes on, to find the rest."""
        value = self.pick(key, given, *read, assumed=meanwhile)
        if self[-1].standing == "assumed":
            self[-1] = Fact(key, None, "missing", why)
        return value

    def note(self, key: str, words: str) -> None:
        self.append(Fact(key, None, "note", words))


def advice(cause: str, key: str, value: str = "...") -> str:
    part, _, name = key.partition(".")
    return f"{cause}; write `{part}: {{{name}: {value}}}` in a type file"
