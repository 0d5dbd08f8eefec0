"""The entry point. What must be fast branches off here, before click is imported."""

import gc
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        from provediff import __version__

        print(f"provediff {__version__}")
        return
    if arguments[:1] == ["hook"] and arguments[1:] and not {"-h", "--help"} & set(arguments):
        from provediff.hooks.entry import serve

        serve(arguments[1:])
        return
    # Syntax trees and results live until the end, so frequent collections only scan them again and again.
    gc.set_threshold(100_000, 20)
    try:
        from provediff.cli.app import run
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(run(arguments))


if __name__ == "__main__":
    main()
