"""Killed processes, a full disk and rival processes: nothing acknowledged is lost, and the next start works."""

import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

import httpx
import pytest
from desk import articles, eventually, new_project, pair_reply
from fastapi.testclient import TestClient
from helpers import facts, marked
from sqlalchemy import text

import relatum
from relatum import Document
from relatum.errors import ProjectError
from relatum.models.base import TrainOptions
from relatum.project import Project, migrations
from relatum.project.database import FORMAT
from relatum.project.trained import Job
from relatum.project.workbench import Workbench
from relatum.web.annotation import annotation_app

TEXT = "Maëlle Torvic dirige Brelanor."
FACT = [("Maëlle Torvic", "dirige", "Brelanor")]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="It watches or limits another process.")
PRELUDE = """
import os, signal, sys, relatum
from relatum.project import Project
path = sys.argv[1]
def die(*_, **__): os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture
def project(tmp_path):
    """It has one answer, and no model to load."""
    with new_project(tmp_path / "desk", [Document(TEXT, "a")], start_from=tmp_path / "no such model") as project:
        project.log.append(an_answer(project), "ana")
        yield project


def an_answer(project):
    return pair_reply(project, TEXT, ("Maëlle Torvic", "PER"), ("Brelanor", "ORG"), "dirige")


def started(project, code, *arguments, **options):
    project.close()
    return subprocess.Popen([sys.executable, "-c", PRELUDE + code, project.path, *arguments], text=True, **options)


def killed(project, code, *arguments):
    """Run code that calls `die` at the worst moment."""
    assert started(project, code, *arguments).wait() == -signal.SIGKILL


def assert_whole(project):
    with Project.open(project.path) as reopened:
        assert reopened.database.value(text("PRAGMA integrity_check")) == "ok"
        assert facts(next(reopened.labelled_documents())) == FACT
        reopened.log.append(an_answer(reopened), "bo")


@contextmanager
def server(project):
    with started(project, "relatum.annotate(path, 0, browser=False)", stdout=subprocess.PIPE) as process:
        try:
            with httpx.Client(base_url=f"{process.stdout.readline().strip()}/api", trust_env=False, timeout=120) as api:
                yield process, api
        finally:
            process.kill()


ADDING = """
from relatum.project import documents
index, batches = documents._index, iter([lambda: None, die])
documents._index = lambda *arguments: (index(*arguments), next(batches)())
relatum.add(path, sys.argv[2])
"""


def test_an_add_that_was_killed_is_finished_by_running_it_again(project, tmp_path):
    labelled = [marked(f"[Orla Fenwyck|PER] sued [Dravix|ORG] in {n}.", [(0, "sued", 1)]) for n in range(600)]
    relatum.convert(labelled, tmp_path / "labels.jsonl")
    killed(project, ADDING, tmp_path / "labels.jsonl")
    assert_whole(project)
    assert len(project.documents.search("sued", 1000)) == len(project.documents) - 1 == 500
    added = relatum.add(project.path, tmp_path / "labels.jsonl")
    assert (added.new, added.known, added.labelled) == (100, 500, 600)


@on_linux
def test_a_server_on_a_full_disk_says_so_and_one_that_is_killed_keeps_what_it_acknowledged(project):
    reply = an_answer(project).model_dump(mode="json")
    with server(project) as (process, api):

        def send(number):
            return api.post("answers", json=reply | {"token": str(number)})

        assert send(0).is_success
        limits = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
        refused = send(1)
        assert (refused.status_code, "free space" in refused.json()["detail"]) == (503, True)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, limits)
        with pytest.raises(httpx.TransportError):
            for number in count(1):
                assert send(number).is_success
                if number == 20:
                    process.kill()
    assert {str(n) for n in range(number)} <= {entry.reply.token for entry in project.log.entries()}
    with Workbench(project):  # the dead server's lock is free
        assert_whole(project)


def test_a_full_disk_stops_an_add_and_the_next_one_works(project):
    project.database.pragma("max_page_count=1")  # the least that SQLite allows is the present size
    with pytest.raises(ProjectError, match="Free some disk space"):
        project.add([Document("Il pleut. " * 50_000)])
    project.database.pragma("max_page_count=1000000")
    assert (project.add([Document("Il neige.")]).new, len(project.documents)) == (1, 2)
    assert_whole(project)


NEXT_FORMAT = f"""
import os, signal
from alembic import op
revision, down_revision = "{FORMAT + 1}", "{FORMAT}"
def upgrade():
    op.execute("DROP TABLE answers")
    op.execute("CREATE TABLE filler AS SELECT randomblob(8000000)")  # enough to reach the disk
    os.kill(os.getpid(), signal.SIGKILL)
"""
MIGRATING = """
from relatum.project import database
database.MIGRATIONS, database.FORMAT = sys.argv[2], database.FORMAT + 1
Project.open(path)
"""


def test_a_migration_that_was_killed_leaves_the_project_as_it_was(project, tmp_path):
    scripts = shutil.copytree(Path(migrations.__file__).parent, tmp_path / "migrations")
    (scripts / "versions" / "next.py").write_text(NEXT_FORMAT)
    killed(project, MIGRATING, scripts)
    assert_whole(project)


def test_an_init_that_was_killed_can_be_run_again(project):
    killed(project, "import relatum.project.project as p; p.register_types = die; relatum.init(path + '2', 'health')")
    assert len(relatum.status(relatum.init(f"{project.path}2", "health")).schema.relations) == 13


TRAINING = """
from relatum.project.trained import Job
def trainer(job, folder):
    folder.mkdir()
    (folder / "half a model").touch()
    die()
project = Project.open(path)
project.trained.train(Job([], project.types().schema, None), project.types(), 1, trainer, wait=False)
"""


def test_a_training_that_was_killed_leaves_the_model_before_it(project):
    def train(seed):
        job = Job([], project.types().schema, TrainOptions(seed=seed))
        project.trained.train(job, project.types(), 1, lambda _, folder: folder.mkdir(), wait=False)
        return project.trained.newest().folder

    first = train(1)
    killed(project, TRAINING)
    assert project.trained.newest().folder == first
    assert {first, train(2)} == set(first.parent.glob("model-*"))
    assert_whole(project)


IN_THE_BACKGROUND = """
import threading, time
from relatum.models.base import TrainOptions
from relatum.project.background import TrainingProcess
from relatum.project.trained import Job
project, trainer = Project.open(path), TrainingProcess()
job = Job(list(project.labelled_documents()), project.types().schema, TrainOptions(epochs=10**5, encoder=sys.argv[2]))
threading.Thread(target=trainer, args=[job, project.path / "model"]).start()
while not trainer._process:
    time.sleep(0.01)
print(trainer._process.pid, flush=True)
time.sleep(1)
die()
"""


@on_linux
def test_the_background_training_ends_with_a_killed_server(project, small_encoder):
    def has_ended():
        try:
            return "zombie" in status.read_text()
        except OSError:
            return True

    with started(project, IN_THE_BACKGROUND, small_encoder, stdout=subprocess.PIPE) as process:
        status = Path(f"/proc/{int(process.stdout.readline())}/status")
    assert eventually(has_ended)


def test_an_export_that_was_killed_leaves_the_earlier_file(project, tmp_path):
    out = tmp_path / "labels.jsonl"
    relatum.convert(project.path, out)
    before = out.read_bytes()
    documents = "map(lambda step: step(), [lambda: relatum.Document('x' * 10**6), die])"
    killed(project, f"Project.labelled_documents = lambda _: {documents}; relatum.convert(path, sys.argv[2])", out)
    assert out.read_bytes() == before
    assert_whole(project)


def test_the_next_server_clears_what_a_killed_one_was_transferring(project):
    uploading = (
        "transfers.add_files(Project.open(path), map(lambda step: step(), [lambda: ('a.txt', io.BytesIO()), die]))"
    )
    killed(project, f"import io; from relatum.api import transfers; {uploading}")
    assert list(project.path.rglob("a.txt"))
    with Workbench(project) as bench:
        client = TestClient(annotation_app(bench), base_url="http://127.0.0.1")
        assert TEXT in client.get("/api/export?content=labels&format=jsonl").text
    assert [path for path in project.path.iterdir() if path.is_dir()] == []


RIVAL = """
from relatum.project.records import Reply
name, reply, project = sys.argv[2], Reply.model_validate_json(sys.argv[3]), Project.open(path)
print(flush=True), input()
for n in range(15):
    labelled = relatum.Document(f"{name} {n}", entities=[relatum.Entity(f"{name}{n}", ((0, 1),))])
    project.add([relatum.Document(f"Both add {n}."), labelled])
    project.log.append(reply.model_copy(update={"token": f"{name} {n}"}), name)
"""


def test_two_processes_add_documents_types_and_answers_at_once(project):
    reply, pipes = an_answer(project).model_dump_json(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with started(project, RIVAL, "ana", reply, **pipes) as one, started(project, RIVAL, "bo", reply, **pipes) as other:
        one.stdout.readline(), other.stdout.readline()
        for process in (one, other):
            print(file=process.stdin, flush=True)
    assert (one.returncode, other.returncode) == (0, 0)
    assert (len(project.documents), project.log.count(), len(project.types().schema.entities)) == (46, 31, 33)


@pytest.mark.parametrize(
    "use",
    [
        relatum.status,
        relatum.load,
        relatum.train,
        lambda path: relatum.add(path, articles(1)),
        lambda path: relatum.remove(path, "a"),
        lambda path: relatum.convert(path, path.parent / "labels.jsonl"),
        lambda path: relatum.annotate(path, 0, browser=False),
    ],
)
def test_a_project_from_a_newer_version_is_refused_untouched(project, use):
    def contents():
        return {path.name: path.read_bytes() for path in project.path.iterdir()}

    project.close()
    with closing(sqlite3.connect(project.path / "project.sqlite")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = ?", [FORMAT + 1])
    before = contents()
    with pytest.raises(ProjectError, match=f"format {FORMAT + 1}.*Upgrade relatum"):
        use(project.path)
    assert contents() == before
