"""`opweave serve`, on the loopback address."""

import http.client
import http.server
import random
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from browsing import program, run, serving, write_chain, write_mlp


def ask(url, path="/", method="GET", body=None, **headers):
    """A `?` at the end of `path` leaves the token out."""
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    try:
        connection.request(method, path if "?" in path else f"{path}?{parts.query}", body, headers)
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def send(url, data, reads=True):
    with socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=60) as connection:
        connection.sendall(data)
        if reads:
            connection.shutdown(socket.SHUT_WR)
            return connection.recv(100)


@pytest.fixture
def url():
    with serving(write_mlp("mlp.json", 300), "--allow-host", "Hub.example.org") as url:
        yield url


def test_only_its_own_page_with_the_token_is_answered(url):
    own = urlsplit(url).netloc
    for path in ("/", "/source", "/version"):
        assert ask(url, path)[0] == 200
        assert ask(url, path + "?")[0] == ask(url, path + "?token=" + "0" * 48)[0] == 403
        for host in ("evil.example", "127.0.0.1.evil.example", "localhost@evil.example", ""):
            assert ask(url, path, Host=host)[0] == 403
        for origin in ("http://evil.example", "null", "http://127.0.0.1:1", f"http://{own}.evil.example"):
            assert ask(url, path, Origin=origin)[0] == 403
    assert ask(url, Origin=f"http://{own}")[0] == ask(url, Host="localhost:9000")[0] == 200
    assert ask(url, Host="hub.example.org", Origin="https://hub.example.org")[0] == 200


def test_no_path_names_a_file(url):
    Path("secret.txt").write_text("secret")
    for path in (
        "/secret.txt",
        "/mlp.json",
        "/../secret.txt",
        "/%2e%2e/secret.txt",
        str(Path("secret.txt").absolute()),
    ):
        assert ask(url, path)[0] == 404
    query = urlsplit(url).query
    assert ask(url, f"/source?step=secret.txt&{query}")[0] == 400
    assert b"no such step" in ask(url, f"/source?step=3&{query}")[1]


def test_it_survives_bad_clients(url):
    head = f"POST /layout?{urlsplit(url).query} HTTP/1.1\r\nHost: localhost\r\n".encode()
    assert b" 413 " in send(url, head + b"Content-Length: 999999999999\r\n\r\n")
    assert b" 400 " in send(url, head + b"Content-Length: 500\r\n\r\nshort")
    assert b"error\n" in ask(url, "/layout", "POST", b"no layout")[1]
    assert ask(url, "/source", "DELETE")[0] == 405
    noise = random.Random(1)
    for _ in range(50):
        send(url, noise.randbytes(noise.randrange(1, 3000)) + b"\r\n\r\n", reads=False)
        send(url, head[: noise.randrange(len(head))], reads=False)
        send(
            url,
            head.replace(b"POST /layout", b"GET /" + noise.choice([b"", b"source"])) + b"\r\n",
            reads=False,
        )
    with ThreadPoolExecutor(50) as pool:
        answers = list(pool.map(lambda path: ask(url, path), ["/", "/source"] * 50))
    assert {status for status, _ in answers} == {200}
    assert len({body.partition(b"answer\n")[2] for _, body in answers[1::2]}) == 1


def test_each_server_has_its_own_token_and_port(url):
    with serving() as other:
        assert urlsplit(other).query != urlsplit(url).query
    taken = subprocess.run(
        [program(), "serve", f"--port={urlsplit(url).port}"], capture_output=True, text=True
    )
    assert taken.returncode == 3 and "--port" in taken.stderr


def test_it_names_the_ssh_line_and_ends_when_idle():
    first, *rest = run("serve", "--quit-after=1").decode().splitlines()
    port = urlsplit(first).port
    assert f"-L {port}:127.0.0.1:{port} " in "".join(rest)


def test_the_server_lays_out_the_whole_map(tab, url):
    assert tab.open(url)["overview"]
    assert tab.press("0")["nodes"] == 2102
    assert any("/layout?" in request for request in tab.requests)
    assert tab.written("plain") == run("mlp.json", "-Tplain").decode()


def test_a_layout_can_be_cancelled(new_tab):
    tab = new_tab()
    with serving(write_mlp("mlp.json", 30_000), "--effort=best", "--overview") as url:
        tab.open(url)
        with tab.page.expect_request("**/layout?*"):
            tab.page.evaluate("location.hash = 'layout=force'")
        with tab.page.expect_event("requestfailed"):
            tab.page.keyboard.press("Escape")
        assert tab.rest()["overview"]
        assert ask(url, "/source")[0] == 200


def test_the_page_follows_its_files(tab):
    model = write_chain("chain.json", ["conv", "relu"])
    Path("data.csv").write_text("name,loss\nn0,1\n")
    with serving(model, "--data=data.csv", "--hide=op:pool") as url:
        assert tab.open(url)["nodes"] == 2
        tab.page.mouse.click(*tab.centre_of("op:relu"))
        tab.page.wait_for_timeout(1000)
        write_chain(model, ["conv", "relu", "pool", "tanh"])
        assert tab.rest("state.nodes == 3")["selection"] == "n1"
        assert tab.page.evaluate("opweave.search('loss > 0')") == 1
        model.write_text("{")
        assert "chain.json" in tab.rest("state.notices.length")["notices"][0]
        tab.page.close()


def test_a_diff_and_a_folder_are_timelines(tab):
    Path("passes").mkdir()
    steps = [write_chain(f"passes/{n}.json", ["conv", "relu", "pool", "tanh"][:n]) for n in (2, 3, 4)]
    with serving("passes") as url:
        assert tab.open(url)["passes"] == 3
        assert (tab.press("]")["nodes"], tab.rest()["matches"]) == (3, 1)
        tab.page.go_back()
        tab.rest("state.nodes == 2")
        tab.page.goto("about:blank")
    with serving("diff", steps[0], steps[2]) as url:
        assert tab.open(url)["matches"] == 2
        tab.page.close()


def test_standard_input_and_a_saved_drawing_are_served(tab):
    run(write_mlp("mlp.json", 10), "--collapse=repeats", "--save=rolled.opw", "-q")
    with open("rolled.opw") as saved, serving("-", stdin=saved) as url:
        for _ in range(2):
            assert tab.open(url)["sourceNodes"] == 72
            assert tab.written("plain") == run("rolled.opw", "-Tplain").decode()
            tab.page.goto("about:blank")


@pytest.mark.parametrize("strips", [True, False])
def test_it_works_under_a_prefix(tab, url, strips):
    prefix = "/user/a/proxy/1234"

    class Proxy(http.server.BaseHTTPRequestHandler):
        def relay(self):
            assert self.path.startswith(prefix)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path = self.path.removeprefix(prefix) if strips else self.path
            status, answer = ask(url, path, self.command, body, **self.headers)
            self.send_response(status)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(answer)

        do_GET = do_POST = relay

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        tab.open(f"http://localhost:{proxy.server_port}{prefix}/?{urlsplit(url).query}")
        assert tab.press("0")["nodes"] == 2102
        tab.page.close()
        proxy.shutdown()
