import sys

from plotcheck.cli import main

sys.exit(main())
