from drystone.cli import main

raise SystemExit(main())
