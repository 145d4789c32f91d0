import asyncio
import signal
import subprocess
import sys
import threading

import httpx
import pytest
from browser import browser, page, running  # noqa: F401
from helpers import facts, marked, run
from playwright.sync_api import expect

from relatum.formats.jsonl import from_record, to_record
from relatum.schema import infer_schema
from relatum.web.extraction import admission, create_app

SENTENCE = "Claire Morel dirige Aquitel."
CONFIGURATION = """<View>
  <Relations><Relation value="Dirige"/></Relations>
  <Labels name="topic" toName="body"><Label value="Sport"/></Labels>
  <Labels name="names" toName="body"><Label value="Person" alias="per"/><Label value="ORG"/></Labels>
  <Text name="body" value="$article"/>
</View>"""


class HeldModel:
    """Records its batches, and answers only once it is released."""

    schema = infer_schema([])

    def __init__(self):
        self.batches, self.released = [], threading.Event()

    def extract_many(self, texts):
        self.batches.append(texts)
        self.released.wait(30)
        if "poison" in texts:
            raise RuntimeError("The model failed.")
        return [marked(text) for text in texts]


@pytest.fixture(scope="module")
def client(model):
    with running(create_app(model, version="v1")) as url, httpx.Client(base_url=url, trust_env=False) as client:
        yield client


def send_together(texts, answered_early=0):
    """Send each text in its own request, and release the model once all have arrived."""
    model = HeldModel()

    async def scenario():
        transport = httpx.ASGITransport(create_app(model), raise_app_exceptions=False)
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
            requests = [asyncio.create_task(client.post("/extract", json={"texts": [text]})) for text in texts]
            assert (await asyncio.create_task(client.get("/health"))).status_code == 200
            for _, answer in zip(range(answered_early), asyncio.as_completed(requests), strict=False):
                await answer
            model.released.set()
            return [*await asyncio.gather(*requests), await client.post("/extract", json={"texts": ["later"]})]

    *answers, later = asyncio.run(scenario())
    assert later.status_code == 200
    return answers, model.batches[:-1]


def test_extract_answers_with_the_models_records_in_order(client, model):
    texts = ["", " \n\t", f"🎉 {SENTENCE}", "Il pleut.\r\n\0", SENTENCE]
    documents = client.post("/extract", json={"texts": texts}).json()["documents"]
    assert documents == [to_record(document) for document in model.extract_many(texts)]
    assert facts(from_record(documents[-1])) == [("Claire Morel", "dirige", "Aquitel")]
    assert client.post("/extract", json={"texts": []}).json() == {"documents": []}


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 422, "Invalid JSON"),
        (b'{"texts": ["a"', 422, "line 1 column 14"),
        (b'{"text": "a"}', 422, "In texts: Field required"),
        (b'{"texts": "a"}', 422, "In texts: Input should be a valid array"),
        (b'{"texts": ["a", 3]}', 422, "In texts.1"),
        (b'{"texts": ["\\ud83c"]}', 422, "Invalid JSON"),
        (b'{"texts": ["\xe9"]}', 422, "UTF-8"),
        (b"[" * 100_000, 422, "Invalid JSON"),
        (b'{"texts": ["' + b"a" * 1_000_001 + b'"]}', 413, "1,000,001 characters"),
        (b'{"texts": [' + b'"",' * 10_000 + b'""]}', 413, "10,001 texts"),
    ],
    ids=range(10),
)
def test_a_bad_request_is_told_its_cause(client, body, status, cause):
    answer = client.post("/extract", content=body)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]
    assert len(answer.text) < 300


def test_concurrent_requests_share_a_batch_and_get_their_own_answers():
    texts = [f"text {number}" for number in range(20)]
    answers, batches = send_together(texts)
    assert [answer.json()["documents"][0]["text"] for answer in answers] == texts
    assert len(batches) <= 3


def test_one_failing_text_spares_the_other_requests():
    answers, _ = send_together(["a", "b", "c", "poison", "d"])
    assert [answer.status_code for answer in answers] == [200, 200, 200, 500, 200]


def test_overload_is_refused_while_the_model_is_busy(monkeypatch):
    monkeypatch.setattr(admission, "CAPACITY", 5 * admission.LIGHTEST)
    answers, _ = send_together(["a"] * 8, answered_early=3)
    assert [answer.status_code for answer in answers] == [200] * 5 + [503] * 3
    assert answers[-1].headers["retry-after"] == "1"


def test_label_studio_gets_its_own_names_and_only_declared_labels(client):
    assert client.get("/").json()["status"] == client.get("/health").json()["status"] == "UP"
    assert client.post("/setup", json={"project": "1.2", "schema": CONFIGURATION}).json() == {"model_version": "v1"}
    texts = [SENTENCE, "Inés Roca vive en Lima.", "Claire Morel ne dirige plus Aquitel.", ""]
    tasks = [{"id": number, "data": {"article": text}} for number, text in enumerate(texts)]
    results = client.post("/predict", json={"tasks": tasks, "label_config": CONFIGURATION}).json()["results"]
    person, firm, relation = results[0]["result"]
    assert (person["from_name"], person["to_name"]) == ("names", "body")
    assert person["value"] == {"start": 0, "end": 12, "text": "Claire Morel", "labels": ["per"]}
    assert (relation["from_id"], relation["labels"], relation["to_id"]) == (person["id"], ["Dirige"], firm["id"])
    kinds = [[item["type"] for item in result["result"]] for result in results[1:]]
    assert kinds == [["labels"], ["labels", "labels"], []]  # no LOC, and a former director is no director
    assert {result["model_version"] for result in results} == {"v1"}


@pytest.mark.parametrize(
    ("configuration", "cause"),
    [("<View>", "not XML"), ("<View/>", "no <Labels>"), (CONFIGURATION, "Task 1 has no text under 'article'")],
)
def test_label_studio_is_told_what_does_not_fit(client, configuration, cause):
    answer = client.post("/predict", json={"tasks": [{"data": {"text": SENTENCE}}], "label_config": configuration})
    assert (answer.status_code, cause in answer.json()["detail"]) == (422, True)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"tasks": [{"data": {}}] * 10_001}, "10,001 tasks"),
        ({"tasks": [{"data": {"text": "a" * 500_001}}] * 2}, "1,000,002 characters"),
        ({"tasks": [], "label_config": "<Labels>" * 101 + "</Labels>" * 101}, "100 <Labels> tags"),
        ({"tasks": [{"data": {"image": "a" * (8 << 20)}}]}, "8,388,608 bytes"),
    ],
    ids=range(4),
)
def test_label_studio_is_held_to_the_limits_too(client, body, cause):
    answer = client.post("/predict", json=body)
    assert (answer.status_code, cause in answer.json()["detail"]) == (413, True)


def test_label_studio_events_are_acknowledged(client):
    assert client.post("/webhook", json={"action": "ANNOTATION_CREATED"}).status_code == 201
    assert client.post("/webhook", json={"action": "PROJECT_UPDATED"}).json() == {"status": "Unknown event"}


def test_the_openapi_page_works_offline(client, page):  # noqa: F811
    page.goto(f"{client.base_url}/")
    page.get_by_text("/extract", exact=True).click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"label": "dirige"')


def test_the_command_serves_with_a_token_and_stops_cleanly(model_folder, monkeypatch):
    monkeypatch.setenv("RELATUM_TOKEN", "secret")
    command = [sys.executable, "-m", "relatum", "serve", model_folder, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[2]
            with httpx.Client(base_url=url, trust_env=False, timeout=30) as client:
                assert client.get("/health").status_code == 200
                assert client.post("/extract", json={"texts": [SENTENCE]}).status_code == 401
                assert client.post("/extract", json={"texts": [SENTENCE]}, auth=("", "secret")).status_code == 200
            taken = run("serve", model_folder, "--port", url.rpartition(":")[2])
            assert "Choose another --port" in taken.stderr
        finally:
            server.send_signal(signal.SIGINT)
        assert server.stderr.read() == ""
    assert server.returncode == 0
