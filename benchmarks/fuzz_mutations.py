"""Ways to damage a file that leave enough of its structure for a parser to go deep."""

import gzip
import io
import json
import re
import tarfile
import zipfile
from copy import deepcopy
from random import Random
from typing import Any

STRETCHED_BYTES = 150_000  # enough for a parser that takes quadratic time to look hung
STRETCHED_SHARE = 0.003

_TOKEN = re.compile(rb"\w+|\r\n|[\xc0-\xff][\x80-\xbf]*|.", re.DOTALL)
_NUMBERS = [b"0", b"1", b"-1", b"2", b"7", b"300", b"1.5", b"1e999", b"nan", b"4294967296", b"9" * 30, b"9" * 5000]
_MARKS = [
    *(character.encode() for character in "\n\r\t \"',;:|=.-*#/\\<>&[]{}()\0\x02\x85\xa0é²\u0301\u2028\ufeff🎉"),
    *(b"", b"\r\n", b"\xe9", b"\xff", b"\xed\xa0\x80", b"\\ud800", b"&#0;", b"&#xD800;", b"_xD800_", b"--former"),
]
_VALUES = [
    *(None, True, False, -1, 0, 1, 3, 10**30, 10**400, 1.5, 1e308, "", " ", "x", "2", "\ud800", "a\nb", "\0", "🎉"),
    *([], [[]], {}, [0, 1], [[0, 1]], {"a": 1}, [None], ["x"], [{}], "31/02/2026", "0001-01-01 00:00 +9999"),
]
_ENCODINGS = ["utf-16", "utf-16-be", "utf-32", "cp1252", "utf-8-sig", "mac-roman"]


def mutated(data: bytes, rng: Random) -> bytes:
    if rng.random() < 0.7:
        for mutate in (_in_zip, _in_tar, _in_gzip, _in_json):
            try:
                return mutate(data, rng)
            except Exception:  # it is not of that kind, or too damaged already
                continue
    if rng.random() < 0.02:
        return data.decode(errors="replace").encode(rng.choice(_ENCODINGS), "replace")
    return _in_tokens(data, rng) if rng.random() < 0.85 else _in_lines(data, rng)


def _in_tokens(data: bytes, rng: Random) -> bytes:
    tokens = _TOKEN.findall(data) or [b" "]
    at, chance = rng.randrange(len(tokens)), rng.random()
    run = slice(at, at + rng.choice([1, 1, 2, 3, 5, 12, 40]))
    if chance < STRETCHED_SHARE:
        piece = b"".join(tokens[run]) if rng.random() < 0.6 else rng.choice(_MARKS)
        tokens.insert(at, piece * (STRETCHED_BYTES // max(len(piece), 1)))
    elif chance < 0.25:
        numbers = [position for position, token in enumerate(tokens) if token.isdigit()]
        tokens[rng.choice(numbers or [at])] = rng.choice(_NUMBERS)
    elif chance < 0.55:
        tokens[at : at + rng.randrange(2)] = [rng.choice(_MARKS)]
    elif chance < 0.7:
        tokens[at] = rng.choice(tokens)
    elif chance < 0.8:
        del tokens[run]
    elif chance < 0.9:
        tokens.insert(rng.randrange(len(tokens)), b"".join(tokens[run]))
    elif chance < 0.97:
        tokens[at] = rng.randbytes(len(tokens[at]))
    else:
        del tokens[at:]
    return b"".join(tokens)


def _in_lines(data: bytes, rng: Random) -> bytes:
    lines = data.splitlines(keepends=True) or [b"\n"]
    line = lines.pop(rng.randrange(len(lines)))
    times = STRETCHED_BYTES // len(line) if rng.random() < STRETCHED_SHARE else rng.choice([0, 1, 2])
    lines.insert(rng.randint(0, len(lines)), line * times)
    return b"".join(lines)


def _in_json(data: bytes, rng: Random) -> bytes:
    if data.startswith(b"["):
        return json.dumps(_changed(json.loads(data), rng), indent=rng.choice([None, 1])).encode()
    records = [json.loads(line) for line in data.splitlines()]
    at = rng.randrange(len(records))
    records[at] = _changed(records[at], rng)
    return "\n".join(map(json.dumps, records)).encode()


def _changed(value: Any, rng: Random) -> Any:
    if not (isinstance(value, dict | list) and value and rng.random() < 0.9):
        is_near = type(value) is int and rng.random() < 0.5
        return value + rng.randint(-3, 3) if is_near else deepcopy(rng.choice(_VALUES))
    keys = list(value) if isinstance(value, dict) else range(len(value))
    key, chance = rng.choice(keys), rng.random()
    if chance < 0.08:
        del value[key]
    elif chance < 0.14:
        value[key] = deepcopy(value[rng.choice(keys)])
    elif chance < 0.18 and isinstance(value, list):
        value += [value[key]] * (
            STRETCHED_BYTES // len(json.dumps(value[key])) if rng.random() < 5 * STRETCHED_SHARE else 1
        )
    else:
        value[key] = _changed(value[key], rng)
    return value


def _in_zip(data: bytes, rng: Random) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return zipped(_in_members(members, rng), rng.choice([zipfile.ZIP_STORED] * 8 + [zipfile.ZIP_DEFLATED]))


def _in_tar(data: bytes, rng: Random) -> bytes:
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        members = {entry.name: archive.extractfile(entry).read() for entry in archive}
    return tarred(_in_members(members, rng))


def _in_gzip(data: bytes, rng: Random) -> bytes:
    return gzip.compress(mutated(gzip.decompress(data), rng), 1, mtime=0)


def _in_members(members: dict[str, bytes], rng: Random) -> dict[str, bytes]:
    name = rng.choice(list(members))
    if rng.random() < 0.2:
        return members | {_in_tokens(name.encode(), rng).decode(errors="replace")[:2000]: members[name]}
    return members | {name: mutated(members[name], rng)}


def zipped(members: dict[str, bytes], compression: int = zipfile.ZIP_DEFLATED) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, compression)
    return file.getvalue()


def tarred(members: dict[str, bytes]) -> bytes:
    blocks = []
    for name, data in members.items():
        entry = tarfile.TarInfo(name)
        entry.size = len(data)
        blocks += [entry.tobuf(), data, bytes(-len(data) % tarfile.BLOCKSIZE)]
    return b"".join(blocks)
