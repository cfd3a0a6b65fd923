"""YAML that every reader takes the same way."""

import re
from typing import Any

import yaml


class _Dumper(yaml.SafeDumper):
    def text(self, value: str) -> yaml.ScalarNode:
        """Quote whatever some YAML reader might take for a number, since they disagree on what one is."""
        if not value.replace("\n", "").isprintable():
            style = '"'
        else:
            style = "|" if value.endswith("\n") else "'" if re.match(r"[-+]?[.0-9]", value) else ""
        return self.represent_scalar("tag:yaml.org,2002:str", value, style)


_Dumper.add_representer(str, _Dumper.text)


def as_yaml(tree: object) -> str:
    return yaml.dump(tree, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**20)


def filled(fields: dict[str, Any]) -> dict[str, Any]:
    """Return the fields that are not empty."""
    return {key: value for key, value in fields.items() if value}
