from igda.cli import main

raise SystemExit(main())
