"""Options of the commands that read recordings."""

import click

channel_option = click.option(
    "--channel", type=int, help="Use this channel, counted from 1, not the mix of all."
)
raw_option = click.option(
    "--raw", metavar="ENCODING[:RATE[:CHANNELS]]", help="Read headerless audio: alaw:8000."
)
