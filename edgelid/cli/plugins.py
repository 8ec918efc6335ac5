import json
from typing import TYPE_CHECKING, Any

import click

from edgelid.cli.options import json_option

if TYPE_CHECKING:
    from edgelid.plugin.registration import Registration


@click.command()
@json_option
def plugins(as_json: bool) -> None:
    """List the installed plugins with their settings, and any that failed to load."""
    from edgelid.host import PluginHost
    from edgelid.plugin.registration import KINDS

    host = PluginHost()
    for plugin in sorted(host.registrations, key=lambda p: (list(KINDS).index(p.kind), p.name)):
        facts = _facts(plugin)
        click.echo(json.dumps(facts, default=str) if as_json else _plain_lines(facts))
    for package, reason in host.failures.items():
        failure = {"package": package, "error": reason}
        click.echo(json.dumps(failure) if as_json else f"{package} did not load: {reason}")


def _facts(plugin: "Registration") -> dict[str, Any]:
    from edgelid.plugin.settings import describe_settings

    return {
        "kind": plugin.kind,
        "name": plugin.name,
        "package": plugin.package,
        "version": plugin.version,
        "summary": (plugin.factory.__doc__ or "").strip().partition("\n")[0],
        "settings": describe_settings(plugin.factory.Settings),
    }


def _plain_lines(facts: dict[str, Any]) -> str:
    name = click.style(facts["name"], bold=True)
    lines = [f"{facts['kind']} {name} ({facts['package']} {facts['version']})", facts["summary"]]
    lines += [f"{setting}: {declared}" for setting, declared in facts["settings"].items()]
    return "\n    ".join(filter(None, lines))
