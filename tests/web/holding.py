"""A slow server, for as long as a test says."""

from contextlib import contextmanager


@contextmanager
def held_back(page, name, only_page=None):
    """The server hears of no `name` until the block ends, and the page has asked for one."""
    held, holding = [], True

    def hold(route):
        asked = route.request.post_data_json
        if holding and asked["ask"] == name and only_page in (None, asked["arguments"].get("page")):
            held.append(route)
        else:
            route.fallback()

    page.route("**/api", hold)
    yield
    for _ in range(1_500):
        if held:
            break
        page.wait_for_timeout(10)
    assert held, f"The page never asked for {name}."
    holding = False
    for route in held:
        route.fallback()
