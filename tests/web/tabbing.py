"""Reaching a control as a person does: by keyboard, that is Tab after Tab."""

from playwright.sync_api import expect

MOST_TABS = 120


def work(person, control):
    expect(control).to_be_visible()
    if person.way != "keyboard":
        person.use(control)
        return
    for _ in range(MOST_TABS):
        if control.evaluate("control => control === document.activeElement"):
            person.page.keyboard.press("Enter")
            return
        person.page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not lead to {control}")


def press(person, name, role="button"):
    work(person, person.page.get_by_role(role, name=name).first)
