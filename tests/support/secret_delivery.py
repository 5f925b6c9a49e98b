"""A short way to write a SecretDelivery."""


def delivery(name, source, cluster="workload"):
    """A claim whose copy has its own name, in the namespace `default`."""
    target = {"namespace": "default", "name": name}
    return {
        "apiVersion": "compose.openova.io/v1alpha1",
        "kind": "SecretDelivery",
        "metadata": {"name": name, "namespace": "default"},
        "spec": {"parameters": {"secretName": source, "cluster": cluster, "target": target}},
    }
