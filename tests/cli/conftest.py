import json

import pytest

from pibe_mcp.cli.main import run


@pytest.fixture
def pibe(capsys):
    def command(*words, code=0):
        assert run([str(word) for word in words]) == code, capsys.readouterr().err
        out, err = capsys.readouterr()
        return err if code else json.loads(out) if "--json" in words or "json" in words else out

    return command
