"""The live suite's cluster, with real controllers, and the Hetzner API that it talks to."""
