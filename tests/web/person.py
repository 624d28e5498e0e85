"""Using the page as a person does: with a mouse, with a finger on a phone, or by keyboard alone."""

import re
from dataclasses import dataclass

from playwright.sync_api import Page, expect

from tests.web.serving import Served

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
INTERNALS = re.compile(r"\b[ciesp][0-9]+\b|`|move_image|Cluster [0-9]")


def tile(page, ref):
    return page.locator(f"#sheet [data-ref={ref}]")


def refs(page):
    expect(page.locator("#stage")).to_have_attribute("aria-busy", "false")
    return page.locator("#sheet .tile").evaluate_all("tiles => tiles.map(tile => tile.dataset.ref)")


def preview(page):
    return page.get_by_role("dialog", name="Preview")


def accept(page, words):
    preview(page).get_by_role("button", name="Accept").click()
    expect(page.locator(".toast")).to_contain_text(words)
    expect(preview(page)).to_have_count(0)


def drag_by_finger(page, source, target):
    session = page.context.new_cdp_session(page)

    def touch(kind, *elements):
        points = [{"x": box["x"] + 70, "y": box["y"] + 70} for box in (each.bounding_box() for each in elements)]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    touch("touchStart", source)
    expect(page.locator(".ghost")).to_be_visible()
    touch("touchMove", target)
    touch("touchEnd")


@dataclass
class Person:
    page: Page
    server: Served
    way: str

    def open(self, address=""):
        self.page.goto(self.server.url + address)
        return refs(self.page)

    def use(self, control):
        if self.way == "keyboard":
            control.press("Enter")
        elif self.way == "phone":
            control.tap()
        else:
            control.click()

    def press(self, name, role="button"):
        self.use(self.page.get_by_role(role, name=name).last)

    def on_tile(self, element, control, key):
        if self.way == "keyboard":
            element.press(key)
            return
        if self.way == "desktop":
            element.hover()
        self.use(element.locator(f".control.{control}"))

    def select(self, element):
        self.on_tile(element, "select", "Space")

    def choose(self, element, choice):
        self.on_tile(element, "menu", ".")
        self.press(choice, "menuitem")

    def accept(self):
        self.use(preview(self.page).get_by_role("button", name="Accept"))
        expect(preview(self.page)).to_have_count(0)

    def sees_no_internals(self):
        assert not INTERNALS.findall(self.page.locator("body").inner_text())
