"""What the API says of the ledger and the stages, in a form that is short to assert on."""

from prometheus_client.parser import text_string_to_metric_families


def totals(api):
    return api.get("/ledger").raise_for_status().json()["totals"]


def stages(api):
    """With each stage under its name."""
    answer = api.get("/health/stages").raise_for_status().json()
    return answer | {stage["name"]: stage for stage in answer["stages"]}


def metrics(api):
    """By name and labels' values: the sensor or kind, and then the others."""
    text = api.get(api.base_url.join("/metrics")).raise_for_status().text
    found = {}
    for family in text_string_to_metric_families(text):
        for name, labels, value, *_ in family.samples:
            ordered = sorted(labels, key=lambda label: label not in ("sensor", "kind"))
            found[name.removeprefix("linsang_"), *map(labels.get, ordered)] = value
    return found
