"""The `irst` command's entry. Launchers such as torchrun take it as `-m irst_ros`."""

from irst_ros.errors import missing_imports_explained


@missing_imports_explained()
def main() -> None:
    from irst_ros.cli.app import run

    run()


if __name__ == "__main__":
    main()
