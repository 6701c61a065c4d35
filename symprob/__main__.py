import sys

from symprob.cli.main import main

sys.exit(main())
