import gzip

import numpy as np
import pytest

from relatum.errors import InputError
from relatum.models.published.vectors import read_word2vec

TEXT = "2 2\nété 3 4 \nport 0 -2\n".encode()
BINARY = b"2 2\n%b %b\nport %b\n" % ("été".encode(), np.float32([3, 4]).tobytes(), np.float32([0, -2]).tobytes())


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("v.txt", TEXT),
        ("v.vec", b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n") + b"\r\n"),
        ("v.txt", TEXT.decode().encode("cp1252")),
        ("v.bin", BINARY),
        ("v.bin.gz", gzip.compress(BINARY)),
    ],
    ids=["text", "windows", "cp1252", "binary", "gzip"],
)
def test_each_form_of_the_file_gives_the_same_vectors(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    vectors = read_word2vec(tmp_path / name)
    found = vectors.at(vectors.rows(["E\u0301te\u0301", "port", "unknown"]))
    np.testing.assert_allclose(found / np.linalg.norm(found[0]), [[0.6, 0.8], [0, -1], [0, 0]], rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("v.txt", b""),
        ("v.txt", TEXT[:-10]),
        ("v.txt", BINARY),
        ("v.bin", BINARY[:-6]),
        ("v.txt", b"1 1\na nan\n"),
        ("v.txt", b"1 1\na 1e99\n"),
        ("v.bin", b"1 99999999999999999999\na b"),
    ],
)
def test_a_broken_file_is_named(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=f"{name} cannot be read"):
        read_word2vec(tmp_path / name)
