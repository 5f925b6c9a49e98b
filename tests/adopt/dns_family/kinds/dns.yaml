apiVersion: dns.example.org/v1
kind: Zone
forProvider:
  domain: {type: string, change: replacement}
  nameServers[]: string
  signed: {type: boolean, resetIfOmitted: true}
---
apiVersion: dns.example.org/v1
kind: Record
id: "{zoneId}/{host}"
forProvider:
  zoneId: string
  host: string
  address: string
