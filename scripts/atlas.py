"""Makes data/atlas.jsonl, the survey of all 512 codes 0.???, and passes each solved game through `verify`."""

import json
import sys
import time

from common import DATA, binary, output, report, scratch


def main() -> None:
    binary()
    with scratch() as folder:
        atlas, rules, started = folder / "atlas.jsonl", folder / "rules.json", time.perf_counter()
        print(output("survey", "0.???", "-o", atlas).decode().splitlines()[0])
        print(f"{time.perf_counter() - started:.0f} s")
        solved = [entry for entry in map(json.loads, atlas.read_text().splitlines()) if entry["status"] == "solved"]
        for entry in solved:
            again = report("solve", entry["code"], "-o", rules, "--force")
            if any(again[key] != entry[key] for key in ("period", "preperiod", "quotients")):
                sys.exit(f"{entry['code']}: the survey and `solve` disagree")
            output("verify", rules)
        print(f"{len(solved)} solved games verified")
        (DATA / "atlas.jsonl").write_text(atlas.read_text())


if __name__ == "__main__":
    main()
