"""Reading a request within limits, and refusing it early when the server has enough to do."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TypeVar

from fastapi import HTTPException, Request
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect

Body = TypeVar("Body", bound=BaseModel)

MAX_CHARACTERS = 1_000_000  # in one request
MAX_TEXTS = 10_000
UPLOAD_SECONDS = 30
# A request weighs its bytes, within these bounds: the server holds 512 small ones, or 4 of the largest.
LIGHTEST, HEAVIEST, CAPACITY = 8 << 10, 1 << 20, 4 << 20


class Admission:
    def __init__(self) -> None:
        self.load = 0

    @asynccontextmanager
    async def body(self, request: Request, shape: type[Body]) -> AsyncIterator[Body]:
        """The parsed body. It counts against the server's capacity from its first byte until the block ends."""
        data, weight = bytearray(), 0

        def weigh() -> None:
            nonlocal weight
            more = min(max(len(data), LIGHTEST), HEAVIEST) - weight
            if self.load + more > CAPACITY:
                raise HTTPException(503, "The server is overloaded. Try again in a moment.", {"retry-after": "1"})
            self.load, weight = self.load + more, weight + more

        try:
            weigh()
            try:
                async with asyncio.timeout(UPLOAD_SECONDS):
                    async for chunk in request.stream():
                        data += chunk
                        weigh()
            except (TimeoutError, ClientDisconnect):
                raise HTTPException(408, f"The request did not arrive whole in {UPLOAD_SECONDS} seconds.") from None
            yield _parse(data, shape)
        finally:
            self.load -= weight


def check_size(texts: list[str]) -> None:
    if (count := sum(map(len, texts))) > MAX_CHARACTERS:
        raise _too_many(count, "characters", MAX_CHARACTERS)


def _too_many(count: int, unit: str, limit: int) -> HTTPException:
    fix = "Send less at a time, or use `relatum extract`."
    return HTTPException(413, f"The request has {count:,} {unit}, and the limit is {limit:,}. {fix}")


def _parse(data: bytearray, shape: type[Body]) -> Body:
    """The message names the first fault and does not echo the input, which may be huge or private."""
    try:
        return shape.model_validate_json(data.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        if fault["type"] == "too_long":
            raise _too_many(fault["ctx"]["actual_length"], str(fault["loc"][0]), fault["ctx"]["max_length"]) from None
        place = ".".join(map(str, fault["loc"]))[:100] or "the body"
        raise HTTPException(422, f"In {place}: {fault['msg']}. {shape.__doc__}") from None
