"""The command line. Each module of this package defines one `command`, and imports its work only when run."""

import importlib
import pkgutil
from typing import Any

import click


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return (
            importlib.import_module(f"{__name__}.{name}").command if name in self.list_commands(ctx) else None
        )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (ValueError, OSError) as error:
            raise _BadInput(str(error)) from None
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="sparse-certify")
def cli() -> None:
    """Check sparse-recovery theorems, and judge your own matrices and solvers.

    Exit status: 0 if all is well, 1 if anything was violated or failed, 2 for bad usage or input, and 3 if
    nothing at all could be decided.
    """
