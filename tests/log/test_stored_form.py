"""What the log stores must mean tomorrow what it means today."""

import json
from unittest.mock import ANY

import pytest
from pydantic import ValidationError

from pibe_mcp.log import events, steps
from pibe_mcp.log.events import Intent, stored_form, upcast
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.changing.actions import VERBS, Action
from tests.state import create, state


def defaults(model):
    return {name: field.default for name, field in model.model_fields.items() if not field.is_required()}


def test_what_a_stored_event_leaves_out_never_changes():
    """A new field may be added here. Changing a value would change the meaning of events that users have stored."""
    assert events.STEP_DEFAULTS == {
        "cluster": 0,
        "to": 0,
        "parts": 0,
        "space": 0,
        "name": "",
        "text": "",
        "asked": False,
        "exact": False,
        "together": False,
        "bulk": False,
        "learns": False,
        "left": {},
        "where": {},
        "sureness": [],
        "images": [],
        "hashes": [],
        "groups": [],
        "events": [],
        "heirs": [],
        "anchors": {},
    }
    assert events.ANCHOR_DEFAULTS == {"names": [], "named": False, "albums": []}
    assert defaults(Intent) == {"steps": [], "base": 0, "first_id": 0, "seed": 0, "moved": [], "source": ""}
    assert defaults(events.Header) == {"format": ANY, "reason": "", "preview": None, "target": None, "name": None}
    assert defaults(events.Proposal) == {
        "reason": "",
        "action_sizes": [],
        "action_notes": [],
        "step_notes": [],
        "closing_notes": [],
        "reverts": {},
        "doubts": None,
        "cuts": [],
        "sight": None,
    }
    assert vars(events.PATCH.validate_json("{}")) == {
        "clusters": {},
        "tagged": {},
        "untagged": {},
        "space": None,
        "annotations": {},
    }


@pytest.mark.parametrize("kind", [*steps.STEPS.values(), steps.Anchor])
def test_no_default_of_a_steps_class_decides_what_an_old_event_means(kind):
    assert defaults(kind).keys() <= events.STEP_DEFAULTS.keys()


def test_a_revert_is_exact_when_new_and_not_when_the_first_release_stored_it():
    assert stored_form(steps.Revert(events=[2])) == {"do": "revert", "events": [2], "exact": True}
    assert upcast({"do": "revert", "events": [2]}) == steps.Revert(events=[2], exact=False)


def test_a_step_is_stored_as_it_was_read():
    text = '{"steps": [{"do": "nest", "cluster": 3, "anchors": {"3": {"count": 0, "images": []}}}], "base": 2}'
    intent = Intent.model_validate_json(text)
    assert intent.steps[0].clusters() == {"cluster": 3} and intent.steps[0].to == 0
    assert json.loads(intent.model_dump_json(exclude_defaults=True)) == json.loads(text)


@pytest.mark.parametrize(
    "step", [3, {}, {"do": "paint"}, {"do": []}, {"do": "tag", "colour": 1}, {"do": "tag", "anchors": {"1": 2}}]
)
def test_what_is_no_step_is_refused(step):
    with pytest.raises(ValidationError):
        Intent.model_validate_json(json.dumps({"steps": [step]}))


def test_the_flat_action_has_the_fields_of_the_verbs_and_no_other():
    taken = {name.rstrip("?") for verb in VERBS.values() for name in verb.takes()}
    assert {"do", *taken} == Action.model_json_schema()["properties"].keys()


@pytest.mark.anyio
@pytest.mark.parametrize(("written", "read"), [(1, 1_000), (1_000, 1)])
async def test_a_log_is_sound_whatever_the_index_limit_was(pibe, monkeypatch, written, read):
    monkeypatch.setattr("pibe_mcp.log.mentions.MOST", written)
    await pibe.change(create("A", ["i1", "i2", "i3"]))
    monkeypatch.setattr("pibe_mcp.log.mentions.MOST", read)
    assert (await pibe.verify()).facts["head"] == "e2"
    assert "e2" in [event["event"] for event in (await pibe.call("history", image="i2")).facts["events"]]


@pytest.mark.anyio
async def test_an_export_whose_cover_is_excluded_replays_without_it(own, photos, tmp_path):
    await own.change(create("A", ["i1", "i2"]), {"do": "set_cover", "cluster": "A", "image": "i1"})
    await own.scan(exclude=(await state(own)).images["i1"]["paths"])
    await own.call("export", format="history_jsonl", to=str(tmp_path / "history.jsonl"))
    async with Pibe.open(tmp_path / "other") as other:
        await other.scan(photos, descriptor="color")
        await other.replay(tmp_path / "history.jsonl")
        assert len((await state(other)).members("A")) == 1
