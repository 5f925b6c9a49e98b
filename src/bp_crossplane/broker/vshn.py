"""What VSHN's broker v0.13.0 has in its code, for XRDs that were written for it and do not say it.

Each entry stands in for an annotation that the XRD lacks, so its apps keep their credentials.
"""

from bp_crossplane.catalog import Service
from bp_crossplane.cluster import Json

# By the services' names.
PARENTS = {"mariadb-k8s-database": "mariadb-k8s"}
NEVER_BOUND = {"mariadb-k8s"}
BINDINGS = {
    "mariadb-k8s-database": {
        "apiVersion": "syn.tools/v1alpha1",
        "kind": "CompositeMariaDBUserInstance",
        "plural": "compositemariadbuserinstances",
        "composition": "mariadb-user",
        "password": True,
    }
}


def _metrics(subject: str, program: str) -> list[str]:
    root = f"http://${{{subject}.id}}.${{{subject}.cluster|optional}}.${{metrics.domain}}"
    return [root, *(f"{root}/{program}/{node}" for node in range(3))]


def _redis() -> Json:
    host, port = "${instance.secret.endpoint}", "${instance.secret.port|int}"
    return {
        "host": host,
        "port": port,
        "password": "${instance.secret.password|optional}",
        "ca.crt": "${instance.secret.ca.crt|optional}",
        "master": "redis://${instance.id}",
        "servers": [{"host": host, "port": port}],
        "sentinels": [{"host": host, "port": "${instance.secret.sentinelPort|int}"}],
        "metricsEndpoints": _metrics("instance", "redis"),
    }


def _mariadb_user() -> Json:
    host, password = "${binding.secret.endpoint}", "${binding.secret.password}"
    database = f"{host}:${{binding.secret.port}}/${{instance.id}}"
    uri = f"mysql://${{binding.id}}:{password}@{database}?reconnect=true"
    jdbc = f"{database}?user=${{binding.id}}&password={password}"
    return {
        **dict.fromkeys(("host", "hostname"), host),
        **dict.fromkeys(("name", "database"), "${instance.id}"),
        **dict.fromkeys(("uri", "database_uri"), uri),
        "port": "${binding.secret.port|int}",
        "username": "${binding.id}",
        "password": password,
        "jdbcUrl": f"jdbc:mysql://{jdbc}",
        "jdbcUrlMariaDb": f"jdbc:mariadb://{jdbc}",
        "metricsEndpoints": _metrics("parent", "mariadb"),
    }


CREDENTIALS = {"redis-k8s": _redis(), "mariadb-k8s-database": _mariadb_user()}


def adapted(service: Service, parameters: Json) -> Json:
    """One platform's form sends Redis's `tls` as a list of ticked boxes."""
    if service.name != "redis-k8s" or not isinstance(parameters.get("tls"), list):
        return parameters
    return parameters | {"tls": bool(parameters["tls"])}
