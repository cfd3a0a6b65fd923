"""A preset's facts in words, for the window, the command line and a forum post."""

from llamadial.base.units import size_text
from llamadial.config.argv import command_text, to_args
from llamadial.config.config import Config
from llamadial.fit import features
from llamadial.zoo.format.identity import FLAGS
from llamadial.zoo.format.preset import BuildUsed, Hardware, Measurement, Preset, Rate

BACKENDS = {"cuda": "CUDA", "vulkan": "Vulkan", "rocm": "ROCm", "cpu": "CPU", "metal": "Metal", "sycl": "SYCL"}


def rate(value: Rate) -> str:
    """Return a speed as `56.4`, `1,686` or `16–19`, or an empty string if it is unknown."""
    ends = () if value is None else value if isinstance(value, tuple) else (value,)
    return "–".join(f"{end:,.0f}" if end >= 100 else f"{round(end, 1):g}" for end in ends)


def divergence(mean: float, ends: tuple[float, ...] = ()) -> str:
    """`0.031 (0.027 to 0.035)`: two digits that matter, and nothing so small that it would need an exponent."""
    mid, *span = (f"{round(float(f'{value:.2g}'), 4):g}" for value in (mean, *ends))
    return f"{mid} ({' to '.join(span)})" if span else mid


def latest_quality(preset: Preset) -> Measurement | None:
    return next((one for one in reversed(preset.measurements) if one.kld is not None), None)


def headline(preset: Preset) -> Measurement | None:
    """Return the measurement to show in a list: the latest that was made here, or else the first reported one."""
    figures = [one for one in preset.measurements if one.decode_tps is not None]
    measured = [one for one in figures if standing(preset, one) == "measured"]
    latest = [one for one in measured if one.date == measured[-1].date]
    return min(reversed(latest), key=lambda one: one.depth or 0) if latest else next(iter(figures), None)


def standing(preset: Preset, one: Measurement) -> str:
    """Return `measured` for a measurement that was made on this PC, and `reported` for any other."""
    return one.kind if preset.local else "reported"


def measurement(one: Measurement) -> str:
    """Return a measurement as `46.8 tok/s, prefill 260 tok/s (1,087 tokens deep)`."""
    figures = (
        one.decode_tps is not None and f"{rate(one.decode_tps)} tok/s",
        one.prefill_tps is not None and f"prefill {rate(one.prefill_tps)} tok/s",
        one.first_token_seconds is not None and f"first token in {one.first_token_seconds:,.1f} s",
        one.vram_mib and f"{' + '.join(map(size_text, one.vram_mib))} of VRAM",
        one.kld is not None and f"KL divergence {divergence(one.kld, one.kld_range or ())}",
        one.same_top is not None and f"same top token {one.same_top:.1%}",
        one.against and f"against {one.against}",
    )
    details = (one.depth is not None and f"{one.depth:,} tokens deep", one.hardware and one.hardware.label, one.note)
    said = _joined(*details, one.date)
    return _joined(*figures) + (f" ({said})" if said else "")


def hardware(used: Hardware) -> str:
    cards = f"{used.label} ({used.vram_mib / 1024:.0f} GB)" if used.vram_mib else used.label
    ram = used.ram_mib and f"{used.ram_mib / 1024:.0f} GB RAM"
    return _joined(cards, BACKENDS.get(used.backend or ""), used.cpu, ram, used.os)


def build(used: BuildUsed) -> str:
    version = used.version and used.version.replace("like b", "about build ")
    return _joined(used.fork and features.fork_title(used.fork), version)


def settings(config: Config) -> str:
    """Return the variables and flags, one on each line."""
    flags = (" ".join(to_args(Config({name: value}))) for name, value in config.flags.items())
    return "\n".join(map(printable, filter(None, [*(f"{name}={value}" for name, value in config.env.items()), *flags])))


def plain_command(preset: Preset) -> str:
    """Return the preset as a POSIX shell command, or an empty string if a value would not stay on one line."""
    flags = {}
    for role, file in preset.files.items():
        path, repo, hub_file, *_ = *FLAGS[role], "", ""
        if file.repo and repo and (hub_file or not file.file):
            flags[repo] = file.repo if file.file or not file.quant else f"{file.repo}:{file.quant}"
            flags |= {hub_file: file.file} if file.file else {}
        elif file.label or (role == "projector" and "hf-repo" not in flags):
            flags[path] = file.file or "-".join(f"{file.label or 'mmproj'}.gguf".split())
    config = Config(flags | dict(preset.config.flags), preset.config.env)
    command = command_text(["llama-server", *to_args(config)], config.env, windows=False)
    return command if command.isprintable() else ""


def _joined(*parts: object) -> str:
    return ", ".join(str(part) for part in parts if part)


def printable(text: str) -> str:
    """Return untrusted text with spaces in place of the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)
