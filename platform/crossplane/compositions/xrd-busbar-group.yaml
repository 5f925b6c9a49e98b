@% extends "partials/busbar-xrd.yaml" %@
@% import "partials/rules.yaml" as rule %@
@% from "partials/busbar-shapes.yaml" import gateway_name %@
@% set kind = "BusbarGroup" %@
@% set required = [] %@
@% set columns = {"GROUP": ".status.groupId", "ENABLED": ".spec.parameters.enabled"} %@

@% block description %@
A budget and rate caps on the busbar gateway, shared by every key that names the group. The gateway
refuses to delete a group while a key or a child group uses it.
@% endblock %@

@% block parameters %@
limits: &limits
  type: array
  description: The caps. A request must fit all of them, and those of every parent group.
  minItems: 1
  maxItems: 64
  items:
    type: object
    required: [metric, amount]
    x-kubernetes-validations:
      - rule: self.metric == 'concurrent' || has(self.per)
        fieldPath: .per
        message: is needed for budget, requests and tokens; add a window such as month
      - rule: self.metric != 'concurrent' || !has(self.per) && !has(self.pool)
        fieldPath: .metric
        message: concurrent takes neither per nor pool; remove them
      - rule: "!has(self.downgradeTo) || self.metric == 'budget' && has(self.pool)"
        fieldPath: .downgradeTo
        message: works only on a budget that names a pool; add pool, or remove downgradeTo
      - rule: "!has(self.downgradeTo) || !has(self.pool) || self.downgradeTo != self.pool"
        fieldPath: .downgradeTo
        message: is the limit's own pool; name a cheaper one
    properties:
      metric:
        type: string
        description: What to cap. `budget` counts cents, and `concurrent` the requests in flight.
        enum: [budget, requests, tokens, concurrent]
      amount:
        type: integer
        description: The cap. To stop all traffic, set `enabled` to false instead.
        minimum: 1
        maximum: 9007199254740991
      per:
        type: string
        description: The window. Every metric but `concurrent` needs one.
        enum: [minute, hour, day, month, total]
      pool:
        <<: @{ gateway_name() }@
        description: Counts only the traffic of this pool, which the gateway must have.
      downgradeTo:
        <<: @{ gateway_name() }@
        description: The pool that takes the traffic once this budget is spent. Left out, requests are refused.
childLimits:
  <<: *limits
  description: The caps of each child group that the gateway creates for a key whose `parent` is this group.
parent:
  <<: @{ gateway_name() }@
  description: The name of a group that the gateway already has, whose caps apply as well.
parentRef:
  <<: *ref
  description: The BusbarGroup claim whose caps apply as well, in place of `parent`.
enabled:
  type: boolean
  description: False refuses every request of the group and of those below it. Usage is kept.
  default: true
takeOver:
  type: boolean
  description: >-
    Lets the claim overwrite, and later delete, a group that already has its gateway name. Use it
    when the cluster was rebuilt and the gateway was not.
@% endblock %@

@% block rules %@
- rule: has(self.limits) || has(self.parent) || has(self.parentRef)
  fieldPath: .limits
  message: are needed unless the group has a parent; add limits, or give the key unlimited instead of a group
- @{ rule.not_both("parent", "parentRef") }@
@% endblock %@

@% block status %@
groupId:
  type: string
  description: >-
    The group's name on the gateway, once it is there with its caps. It is `<namespace>.<name>-` and a
    digest that includes `cluster.name`, and stays as it is if that value changes.
@% endblock %@
