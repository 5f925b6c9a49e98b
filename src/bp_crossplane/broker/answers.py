"""What the broker says to a platform."""

import dataclasses

from bp_crossplane.cluster import Json


@dataclasses.dataclass(frozen=True)
class Answer:
    status: int
    body: Json = dataclasses.field(default_factory=dict, repr=False)


class RefusalError(Exception):
    """An answer that is not a success. `code` is one that a platform's program may know."""

    def __init__(self, status: int, description: str, code: str | None = None) -> None:
        super().__init__(status)  # the description may quote a parameter, so no log gets it
        self.answer = Answer(
            status, ({"error": code} if code else {}) | {"description": description}
        )


def busy(reason: str) -> RefusalError:
    return RefusalError(422, f"{reason}; try again later", "ConcurrencyError")


def async_required() -> RefusalError:
    return RefusalError(422, "this takes time; add ?accepts_incomplete=true", "AsyncRequired")
