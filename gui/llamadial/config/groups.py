"""The kinds of flag, from the `group` of each in the flag table. No other module keeps a list of its own."""

from llamadial.config.options import OPTIONS, FlagGroup

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8080
SERVER_PORTS = (8080, 9931)  # what llama-server takes without --port: older builds the first, newer the second


def _in(*groups: FlagGroup) -> frozenset[str]:
    return frozenset(name for name, option in OPTIONS.items() if option.group in groups)


MODEL = _in("model")  # each names the main model, or its file in a repository
PROJECTOR = _in("projector")
DRAFT = _in("draft")
TO_RAM = _in("to-ram")  # each is short for `-ot` rules
PLACEMENT = _in("placement", "to-ram")  # what the solver chooses
DEVICES = _in("devices")
FITTING = _in("fitting")  # llama.cpp's own --fit
CACHE_TYPES = _in("cache")
CPU = _in("cpu")
LOAD_SWITCHES = _in("loading")  # what --load-mode replaced
ADDRESS = _in("address")
CREDENTIALS = _in("credential")
ROUTER = _in("router")

FILES = MODEL | PROJECTOR | DRAFT
OF_THIS_PC = ADDRESS | CREDENTIALS | CPU  # they stay when the model changes; an address never stays without its keys
PATHS = frozenset(name for name, option in OPTIONS.items() if option.kind == "path")
REPOS = frozenset(name for name in FILES - PATHS if OPTIONS[name].role == "model") - {"hf-file"}  # -hf and -hfd
