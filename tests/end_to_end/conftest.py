import time

import pytest

from linsang.sample import sample_capture


@pytest.fixture(scope="session")
def sample():
    return sample_capture()


@pytest.fixture(scope="session")
def eventually():
    """Calls a function until it returns something true, and returns that."""

    def eventually(attempt):
        deadline = time.monotonic() + 120
        while not (result := attempt()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return result

    return eventually


@pytest.fixture(scope="session")
def finished(eventually):
    """Waits for an investigation to be done or to fail, and returns it."""

    def finished(api, id):
        def ended():
            investigation = api.get(f"/investigations/{id}").json()
            return investigation["state"] in ("done", "failed") and investigation

        return eventually(ended)

    return finished


@pytest.fixture(scope="session")
def investigate(finished):
    """Uploads a file, and returns its finished investigation."""

    def investigate(api, data, name="capture.pcap"):
        response = api.post("/investigations", files={"file": (name, data)})
        assert response.status_code == 202, response.text
        return finished(api, response.json()["id"])

    return investigate
