"""The offerings of a cluster, served over the Open Service Broker API 2.17.

The cluster is the only state, so any replica can answer any request. This package runs alone in the
broker's image, and imports nothing of the build.

A request passes `app` (HTTP and the login) and `dispatch` (threads and retries) to `instances` or
`bindings`. Those find composites through `inventory`, and keep their history with `operations`.
"""
