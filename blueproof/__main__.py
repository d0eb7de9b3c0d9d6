import sys

from blueproof.cli import main

if __name__ == "__main__":
    sys.exit(main())
