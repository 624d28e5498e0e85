"""Prompts for the common jobs."""

from string import Formatter

from mcp import MCPError
from mcp_types import INVALID_PARAMS, GetPromptResult, Prompt, PromptArgument, PromptMessage, TextContent

PROMPTS = {
    "overview": (
        "Say what is in the collection",
        "Call status, then browse the root and its largest clusters. Tell me what my collection holds: the main "
        "subjects, with rough counts and refs. Change nothing.",
    ),
    "make_album": (
        "Gather a subject into an album",
        "Make an album of: {subject}. Search for it, mark right and wrong tiles with like and unlike, and check the "
        "ranks around the suggested cut. Preview a create with the sheet and top, check the preview, then commit.",
    ),
    "file_new_photos": (
        "File loose photos into the existing albums",
        "Call scan. For each album in status, search with like set to the album. Preview moving in the photos that "
        "clearly belong, check the preview, and commit with a reason.",
    ),
    "clean_up": (
        "Find duplicates and misfiled photos",
        "Page through duplicates, and search each album with order=outliers. Tell me what you found, and preview "
        "settle or moves for me to approve.",
    ),
    "explain": (
        "Explain why a photo is where it is",
        "Call history for the image {image}, and look at it. Tell me who put it where it is, when and why, and what "
        "was automatic.",
    ),
}


def _fields(template: str) -> list[str]:
    return [field for _, field, _, _ in Formatter().parse(template) if field]


def listed() -> list[Prompt]:
    return [
        Prompt(
            name=name, description=about, arguments=[PromptArgument(name=f, required=True) for f in _fields(template)]
        )
        for name, (about, template) in PROMPTS.items()
    ]


def filled(name: str, arguments: dict[str, str]) -> GetPromptResult:
    if name not in PROMPTS:
        raise MCPError(code=INVALID_PARAMS, message=f"There is no such prompt. Use one of: {', '.join(PROMPTS)}.")
    about, template = PROMPTS[name]
    if lacking := [field for field in _fields(template) if not arguments.get(field)]:
        raise MCPError(code=INVALID_PARAMS, message=f"The prompt {name} needs `{lacking[0]}`.")
    message = PromptMessage(role="user", content=TextContent(text=template.format_map(arguments)))
    return GetPromptResult(description=about, messages=[message])
