"""Snapshots. A claim does not name the server, which may be gone, and which only creation reads."""

import dataclasses

from .common import SERVER_GROUP, hetzner_adopter

SNAPSHOT = dataclasses.replace(
    hetzner_adopter(
        "hcloud_snapshot",
        "HetznerSnapshot",
        f"Snapshot.{SERVER_GROUP}",
        lambda values: {"name": values.text("description")},
    ),
    name_attribute="description",
    not_carried=("server_id",),
    optional=True,
)
