"""Uses examples/inbox_service.cpp as a web client would. Takes the server and the service."""

import os
import subprocess
import sys
import urllib.error
import urllib.request

fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open


def status_of(url):
    try:
        return fetch(url, timeout=60).status
    except urllib.error.HTTPError as refusal:
        return refusal.status


def check(site):
    for number in range(25):
        assert fetch(f"{site}/ada", str(number).encode(), timeout=60).status == 201
    pages, query, cursor = [], "", ""
    while query is not None:
        page = fetch(f"{site}/ada{query}", timeout=60)
        pages.append(page.read().split())
        cursor = query
        query = page.headers["Link"] and page.headers["Link"][1:].split(">")[0]
    assert [len(page) for page in pages] == [10, 10, 5], pages
    assert [int(subject) for page in pages for subject in page] == list(range(24, -1, -1))
    assert status_of(f"{site}/grace{cursor}") == 400


def main():
    piped = {"stdout": subprocess.PIPE, "stdin": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.argv[1], "--port", "0", "--commands"], **piped) as server:
        cluster = server.stdout.readline().split()[1]
        environment = {**os.environ, "CURSOR_SECRET": os.urandom(32).hex()}
        with subprocess.Popen([sys.argv[2], cluster, "0"], env=environment, **piped) as service:
            try:
                check(service.stdout.readline().strip())
            finally:
                service.terminate()
        assert service.returncode == 0


main()
