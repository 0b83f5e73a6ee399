import sys

from lemmend.cli import main

sys.exit(main())
