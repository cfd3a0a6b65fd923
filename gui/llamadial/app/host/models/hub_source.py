"""The place on Hugging Face that a configuration takes its model from."""

import re
from urllib.parse import unquote

from llamadial.config.config import Config

FETCHED_AT_LAUNCH = (
    "llama-server fetches this model as it starts, so it cannot be priced. Download it, and give it to -m."
)
_HUB_FILE = re.compile(r"https?://(?:huggingface\.co|hf\.co)/([^/]+/[^/]+)/resolve/[^/]+/([^?#]+).*")


def hub_source(config: Config) -> tuple[str, str]:
    """Return the `repo[:quant]` and the file that -hf and -hff name, or that a hub URL in -mu names.

    Either may be empty.
    """
    if "hf-repo" not in config.flags and (address := _HUB_FILE.fullmatch(config.get("model-url"))):
        return address[1], unquote(address[2])
    return config.get("hf-repo"), config.get("hf-file")
