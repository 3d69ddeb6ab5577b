"""Print the path of a shipped Accelerate config, for `accelerate launch --config_file`."""

import argparse
from pathlib import Path

CONFIGS = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="train_scripts.configs", description=__doc__)
    parser.add_argument("name", choices=CONFIGS)
    print(CONFIGS[parser.parse_args().name])
