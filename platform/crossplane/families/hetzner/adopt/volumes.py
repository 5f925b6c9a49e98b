"""Volumes and their attachments."""

import dataclasses

from bp_crossplane.adopt import Attributes, PartAdopter
from bp_crossplane.manifests import Json

from .common import (
    SERVER_GROUP,
    add_server,
    hetzner_adopter,
    location,
    read_location_back,
    server_link,
)


def volume(values: Attributes) -> Json:
    return {
        "size": values.need("size", values.number("size")),
        "region": location(values),
        "deleteProtection": values.flag("delete_protection") or None,
    }


ATTACHMENT = PartAdopter(
    "hcloud_volume_attachment",
    parent="volume_id",
    link=lambda values: server_link("attachment", values),
    add_to=add_server,
    managed_kind=f"VolumeAttachment.{SERVER_GROUP}",
    inline=lambda parent: [parent] if parent.id("server_id") else [],
    single=True,
)
VOLUME = dataclasses.replace(
    hetzner_adopter("hcloud_volume", "HetznerVolume", f"Volume.{SERVER_GROUP}", volume),
    parts=[ATTACHMENT],
    not_carried=("format", "automount"),
    read_back=read_location_back,
)
