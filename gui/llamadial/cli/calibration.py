"""`llamadial calibration`: the measured speeds that correct the predicted ones."""

import argparse

from llamadial.app.host.calibration.speeds import calibrations, forget_calibration, forget_speeds, ram_summary
from llamadial.cli.output import print_json
from llamadial.errors import UserError
from llamadial.zoo.format.wording import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--forget", metavar="ID|all", help="take one back, or all of them and the RAM's bandwidth")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    if args.forget == "all":
        forget_speeds()
    elif args.forget is not None and not forget_calibration(args.forget):
        raise UserError(f"There is no calibration “{args.forget[:40]}”. “llamadial calibration” lists them.")
    kept = calibrations()
    if args.json:
        names = "id", "source", "title", "time", "devices"
        ratios = [{"prefill_ratio": one.ratio("prefill"), "decode_ratio": one.ratio("decode")} for one in kept]
        print_json([{name: getattr(one, name) for name in names} | own for one, own in zip(kept, ratios, strict=True)])
        return
    for one in kept:
        shares = {"reads": one.ratio("prefill"), "writes": one.ratio("decode")}
        speeds = " and ".join(f"{verb} at {ratio:.0%}" for verb, ratio in shares.items() if ratio)
        about = ", ".join(filter(None, (one.source, one.when, one.devices)))
        print(printable(f"{one.id:8}  {one.title} {speeds} of the predicted speed ({about})"))
    if not kept:
        print("No measurement corrects the predicted speeds.")
    print(ram_summary())
