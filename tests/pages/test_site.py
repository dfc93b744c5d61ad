"""`regproof web`, up to the browser: what it serves, what it writes, and what it answers."""

import json
import re
import signal
import subprocess
import sys
import zipfile
from functools import partial
from http.client import HTTPConnection

import pytest

from derivations.cli.main import main
from derivations.errors import InputError
from derivations.web.answers import Host
from derivations.web.examples import EXAMPLES
from derivations.web.site import CDN, MANIFEST, PACKAGES, write_site

OLD = {"index.html": lambda: b"old", "pyodide/a.wasm": lambda: b"old"}
NEW = dict.fromkeys(OLD, lambda: b"new")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_the_command_serves_the_page_on_the_loopback_address_and_no_other_file():
    command = [sys.executable, "-m", "derivations", "web", "--port", "0"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a job in the background inherits ignoring it
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as run:
        try:
            port = int(re.search(r"http://127\.0\.0\.1:(\d+)/", run.stdout.readline())[1])
            statuses = []
            for path in ("/", "/worker.js", "/pyproject.toml", "/../pyproject.toml"):
                connection = HTTPConnection("127.0.0.1", port)
                connection.request("GET", path)
                statuses.append(connection.getresponse().status)
                connection.close()
        finally:
            run.send_signal(signal.SIGINT)
        assert (statuses, run.stderr.read()) == ([200, 200, 404, 404], "")


def test_a_site_holds_each_package_as_source_with_its_licence_and_names_only_the_cdn(tmp_path):
    assert main(["web", str(tmp_path / "site")]) == 0
    assert set(re.findall(r"https?://[\w./-]+", (tmp_path / "site" / "index.html").read_text("utf-8"))) == {CDN}
    for package in PACKAGES:
        names = zipfile.ZipFile(tmp_path / "site" / f"{package}.zip").namelist()
        assert f"{package}/__init__.py" in names and not any(name.endswith((".so", ".pyc")) for name in names)
        assert package == "derivations" or any(re.search("LICEN|COPYING", name) for name in names)


def test_a_site_replaces_an_earlier_one_and_leaves_other_files_alone(tmp_path):
    (tmp_path / "notes.md").write_text("mine")
    write_site(tmp_path, OLD)
    write_site(tmp_path, NEW)
    assert [(tmp_path / name).read_text() for name in (*NEW, "notes.md")] == ["new", "new", "mine"]


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("name", ["index.html", "pyodide/a.wasm", MANIFEST])
def test_nothing_is_written_if_a_users_file_is_in_the_way(tmp_path, name, earlier):
    (tmp_path / "pyodide").mkdir()
    if earlier:
        write_site(tmp_path, OLD)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="choose another folder"):
        write_site(tmp_path, NEW)
    assert contents(tmp_path) == before


def test_a_file_or_a_folder_of_the_wrong_kind_gets_a_message(tmp_path, capsys):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(InputError, match="is not a folder"):
        write_site(tmp_path / "file", NEW)
    assert main(["web", str(tmp_path / "site"), "--pyodide", str(tmp_path)]) == 2
    assert "is not a copy of Pyodide" in capsys.readouterr().err and not (tmp_path / "site").exists()


@pytest.mark.parametrize(("mode", "example"), [(mode, each) for mode in EXAMPLES for each in EXAMPLES[mode]])
def test_every_example_shows_what_it_is_there_to_show(mode, example):
    request = {"mode": mode, **example._asdict(), "files": [{"name": "", "text": example.text}]}
    *_, html = Host().answer(json.dumps(request))
    if mode == "notes":
        assert html.count('class="step note refuted') == 1 and 'class="mark proved' in html
    else:
        assert ("This is proved" if "slip" in example.title else "Derivation") in html
    assert 'class="source"' not in html
