"""The user's settings for downloads, which this layer reads by itself."""

import msgspec

from llamadial.base.stored import StoredFile


class HubSettings(msgspec.Struct):
    download_folder: str | None = None  # in place of the Hugging Face cache, and with its layout
    hf_token: str | None = None


# This is only read. `app.host.settings` reads and writes the whole file, and takes its name and upgrades from here.
HUB_SETTINGS = StoredFile("settings.json", HubSettings)
