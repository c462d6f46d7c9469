from drystone.cli import run

raise SystemExit(run())
