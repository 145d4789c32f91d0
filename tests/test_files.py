import pytest

from relatum.files import decode, replacing


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["été", "Dña. Iria\r\nl’œuvre"])
def test_text_reads_the_same_however_it_was_saved(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_an_interrupted_write_leaves_the_old_file_and_no_litter(tmp_path):
    target = tmp_path / "facts.jsonl"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as new:
        new.write_text("half")
        raise KeyboardInterrupt
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


def test_a_private_file_stays_private(tmp_path):
    target = tmp_path / "facts.jsonl"
    target.touch(mode=0o600)
    with replacing(target) as new:
        new.write_text("new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)
