"""Measures one broker's polls a second as its instances grow, on an API server of its own.

BP_CRDS=dist/crds PYTHONPATH=tests .venv/bin/python -P tests/broker/measure.py 100 1000
"""

import http.client
import itertools
import os
import sys
import tempfile
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.blueprint.offerings import SYN
from support.broker.platform import HEADERS
from support.broker.shop import SINGLE, Shop
from support.kube.apiserver import ApiServer

CLIENTS = 4


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def rate(broker, paths, requests):
    """Requests a second, and the broker's milliseconds of CPU for each."""
    own = threading.local()

    def get(path):
        if not hasattr(own, "connection"):
            own.connection = http.client.HTTPConnection(broker.address)
        own.connection.request("GET", path, headers=HEADERS)
        response = own.connection.getresponse()
        assert response.read() and response.status == 200

    started, used = time.monotonic(), cpu_seconds(broker.process.pid)
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(get, itertools.islice(itertools.cycle(paths), requests)))
    seconds, used = time.monotonic() - started, cpu_seconds(broker.process.pid) - used
    return round(requests / seconds), round(1000 * used / requests, 1)


def copy_of(shop, stored, order):
    """Store an instance as the broker left another, which is quicker than provisioning it."""
    order, metadata = order.but(id=str(uuid.uuid4())), stored["metadata"]
    own = {"name": order.id, "labels": metadata["labels"] | {SYN + "instance": order.id}}
    shop.api.create(stored | {"metadata": own | {"annotations": metadata["annotations"]}})
    return order


def measure(shop, broker, sizes, requests=3000):
    """Yield the number of instances, the polls a second, and the milliseconds of CPU for each."""
    orders = [shop.provisioned(broker)]
    stored = shop.get(orders[0])
    for size in sizes:
        orders += [copy_of(shop, stored, orders[0]) for _ in range(size - len(orders))]
        paths = [f"{it.path}/last_operation?service_id={SINGLE.service_id}" for it in orders]
        rate(broker, paths, requests // 10)  # to warm up
        yield size, *rate(broker, paths, requests)


if __name__ == "__main__":
    with ApiServer() as api, tempfile.TemporaryDirectory() as folder:
        own_shop = Shop(api, Path(os.environ["BP_CRDS"]), Path(folder))
        with own_shop.broker() as own_broker:
            for row in measure(own_shop, own_broker, map(int, sys.argv[1:])):
                sys.stdout.write("{} instances: {} polls a second, {} ms of CPU\n".format(*row))
