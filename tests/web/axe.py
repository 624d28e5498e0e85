"""Checking what is on show with axe-core."""

from tests.web import packages

FINDINGS = """async (options) => (await axe.run({...options, resultTypes: ["violations"]})).violations
    .flatMap(({id, nodes}) => nodes.filter(({impact}) => ["serious", "critical"].includes(impact))
        .map(({target, failureSummary}) => `${id} at ${target}: ${failureSummary}`))"""
# Only colours differ between the two schemes.
RUNS = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}


def serious_findings(page):
    """The serious and critical ones, in light and dark. If a dialog is open, it alone is checked."""
    if not page.evaluate("'axe' in window"):
        # The page's security policy would refuse a script element.
        page.evaluate((packages.installed() / "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8"))
    findings = []
    for scheme, options in RUNS.items():
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        findings += [f"{scheme}: {finding}" for finding in page.evaluate(FINDINGS, options)]
    page.emulate_media(color_scheme="null", reduced_motion="null")
    return findings


def assert_accessible(page):
    findings = serious_findings(page)
    assert not findings, "\n".join(findings)
