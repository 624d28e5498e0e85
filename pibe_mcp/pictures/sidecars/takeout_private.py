"""Which JSON files may be an excluded picture's. Excluded and shown names claim them by the same rules."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress

from pibe_mcp.pictures.opening import Malformed
from pibe_mcp.pictures.sidecars.takeout_names import Claim, Fit, agree, claims_on


def privacy_of(
    files: Mapping[str, Sequence[str]], jsons: Sequence[str], excluded: Set[str], has_excluded_part: bool
) -> dict[str, bool]:
    """For each JSON that any name claims, whether it is private. `files` has the `excluded` paths too.

    A part that is excluded as a whole is not watched, so it may have a picture for any JSON.
    """
    shown: dict[str, list[Claim]] = defaultdict(list)
    private: dict[str, list[Claim]] = defaultdict(list)
    for path, json, claim in claims_on(files, jsons):
        if path in excluded:
            private[json].append(claim)
        else:
            shown[json].append(claim)
    in_doubt = {*shown, *private} if has_excluded_part else set(private)
    return dict.fromkeys(shown, False) | {json: not _is_shown(json, shown[json], private[json]) for json in in_doubt}


def _is_shown(json: str, shown: list[Claim], private: list[Claim]) -> bool:
    """Whether it is a shown picture's own, and fits that one better than any that is excluded."""
    own = [claim for claim in shown if claim.fit < Fit.BORROWED]
    if not own:
        return False
    title = "" if any(claim.fit == Fit.WHOLE for claim in own) else _title_in(json)
    best = min((claim.fit for claim in own if agree(title, claim.title)), default=None)
    return best is not None and not any(claim.fit <= best and agree(title, claim.title) for claim in private)


def _title_in(json: str) -> str:
    # Imported here, since most libraries have no JSON to spend pydantic's time on.
    from pibe_mcp.pictures.sidecars.takeout_json import read_photo

    with suppress(Malformed):
        if photo := read_photo(json):
            return photo.title
    return ""
