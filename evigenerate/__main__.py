from evigenerate.cli import main

raise SystemExit(main())
