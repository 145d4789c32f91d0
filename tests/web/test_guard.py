import pytest
from fastapi import FastAPI, Request
from fastapi.testclient import TestClient

from relatum.errors import InputError
from relatum.web.guard import Guard, listen


def guarded(**options):
    """The requests below go straight to the application: none touches a socket."""
    app = FastAPI()
    app.add_middleware(Guard, **options)

    @app.api_route("/{path:path}", methods=["GET", "POST"])
    async def echo(request: Request):
        return {"user": request.scope["user"], "size": len(await request.body())}

    return TestClient(app, base_url="http://127.0.0.1:8000")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"host": "localhost:8000", "origin": "http://localhost:8000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"host": "rebound.example:8000"}, 403),
        ({"host": "127.0.0.1.example"}, 403),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "http://127.0.0.1:9000"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_without_a_token_only_this_machines_own_pages_pass(headers, status):
    answer = guarded().post("/", headers=headers)
    assert answer.status_code == status
    assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]


def test_a_token_is_needed_except_on_public_paths():
    client = guarded(token="secret", public=("/health",))
    for wrong in "", "Bearer", "Bearer secre", "Basic !!!", "secret", "Bearer é".encode("latin-1"):
        assert client.get("/", headers={"authorization": wrong}).status_code == 401
    assert client.get("/health").status_code == 200
    assert client.get("/", headers={"authorization": "bearer secret", "host": "desk.example"}).status_code == 200
    assert client.get("/", auth=("anyone", "secret")).status_code == 200


def test_a_link_logs_a_browser_in_as_its_user_and_leaves_the_address():
    client = guarded(users={"Ana": "first", "Bo": "second"})
    answer = client.get("/page?token=first&tab=graph")
    assert (answer.url.raw_path, answer.json()["user"]) == (b"/page?tab=graph", "Ana")
    assert "first" not in answer.history[0].headers["set-cookie"]
    assert client.get("/?token=second").json()["user"] == client.post("/").json()["user"] == "Bo"
    assert client.get("/?token=wrong").status_code == 401
    assert client.post("/", headers={"origin": "https://other.example"}).status_code == 403


def test_logging_in_never_redirects_to_another_site():
    answer = guarded(token="secret").get("http://127.0.0.1:8000//other.example/?token=secret", follow_redirects=False)
    assert answer.headers["location"] == "/other.example/"


def test_a_body_over_the_limit_is_refused_whether_or_not_it_gives_its_length():
    client = guarded(max_body=10)
    assert client.post("/", content=b"x" * 10).json()["size"] == 10
    for content in b"x" * 11, iter([b"x" * 6, b"x" * 6]):
        answer = client.post("/", content=content)
        assert (answer.status_code, "limit of 10 bytes" in answer.text) == (413, True)


def test_listening_beyond_this_machine_needs_a_token():
    with pytest.raises(InputError, match="needs a token"):
        listen("0.0.0.0", 0, None)
