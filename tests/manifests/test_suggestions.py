from bp_crossplane.manifests import nearest

NAMES = [f"{role}-{number:04}" for role in ("edge", "worker") for number in range(2000)]


def test_a_near_name_is_found_among_thousands():
    assert nearest("Worker-1234x", NAMES) == "worker-1234"
    assert nearest("edge-000", NAMES).startswith("edge-00")


def test_among_few_names_the_first_letter_may_be_wrong():
    assert nearest("zontrol-plane", [*NAMES[:98], "control-plane"]) == "control-plane"
