@# Parameters and rules that several XRDs of AWS, Azure and GCP have, each on one line. #@
@% macro fixed(description, pattern, longest, more="") -%@
{type: string, description: @{ description | tojson }@, maxLength: @{ longest }@, pattern: @{ pattern | tojson }@, x-kubernetes-validations: [*fixed]@{ more and ", " ~ more }@}
@%- endmacro %@

@# The providers evaluate a string that looks like a call of a Terraform function. #@
@% macro plain_text(text="self") -%@
!@{ text }@.matches('[$][{][a-zA-Z0-9_]+[(]')
@%- endmacro %@

@% macro text(description, longest, more="") -%@
{type: string, description: @{ description | tojson }@, minLength: 1, maxLength: @{ longest }@, x-kubernetes-validations: [{rule: "@{ plain_text() }@", message: "would be evaluated by the provider; remove the $ before the brace"}@{ more and ", " ~ more }@]}
@%- endmacro %@

@% macro grows() -%@
{rule: self >= oldSelf, message: can only grow; for less storage add a new claim and copy the data}
@%- endmacro %@

@% macro major_version() -%@
{type: string, description: "PostgreSQL's major version, in quotes, such as `\"17\"`. Raising it upgrades the database, which is down meanwhile.", maxLength: 2, pattern: "^[1-9][0-9]$", x-kubernetes-validations: [{rule: self >= oldSelf, message: cannot be lowered; for an older version add a new claim and copy the data}]}
@%- endmacro %@

@% macro protection(effect) -%@
{type: boolean, default: true, description: @{ (effect ~ " While it is on, deleting the claim deletes nothing in the cloud, even at `Own`.") | tojson }@}
@%- endmacro %@

@% macro tags(description, most, value, key_rule, key_message) -%@
{type: object, description: @{ (description ~ " Removing one from the claim removes it from the resource. Those that the claim never listed are left alone.") | tojson }@, maxProperties: @{ most }@, additionalProperties: @{ value }@, x-kubernetes-validations: [{rule: @{ ("self.all(key, " ~ key_rule ~ ")") | tojson }@, message: @{ key_message | tojson }@}]}
@%- endmacro %@

@% macro aws_tags() -%@
@{ tags("AWS tags.", 50, "{type: string, maxLength: 256, pattern: '^[\\p{L}\\p{Z}\\p{N}_.:/=+@-]*$'}", "key.matches(r'^[\\p{L}\\p{Z}\\p{N}_.:/=+@-]+$') && size(key) <= 128 && !key.startsWith('aws:')", "each key must be up to 128 letters, digits, spaces and _.:/=+@-, and not begin with aws:") }@
@%- endmacro %@

@% macro aws_region() -%@
@{ fixed("The region, such as `eu-north-1`. China's and GovCloud's are not supported.", "^(af|ap|ca|eu|il|me|mx|sa|us)-[a-z]+-[1-9]$", 32) }@
@%- endmacro %@

@% macro azure_tags() -%@
@{ tags("Azure tags.", 50, "{type: string, maxLength: 256, x-kubernetes-validations: [{rule: \"" ~ plain_text() ~ "\", message: would be evaluated by the provider; remove the $ before the brace}]}", "key.matches(r'^[^<>%&\\\\?/]+$') && size(key) <= 128", "each key must be up to 128 characters, with none of < > % & \\ ? /") }@
@%- endmacro %@

@% macro azure_group() -%@
{<<: *ref, description: "The AzureResourceGroup claim of its resource group, which also gives its location.", x-kubernetes-validations: [*fixed]}
@%- endmacro %@

@% macro gcp_labels() -%@
@{ tags("Google Cloud labels.", 64, "{type: string, maxLength: 63, pattern: '^[\\p{Ll}\\p{Lo}\\p{N}_-]*$'}", "key.matches(r'^[\\p{Ll}\\p{Lo}][\\p{Ll}\\p{Lo}\\p{N}_-]*$') && size(key) <= 63", "each key must be up to 63 lower-case letters, digits, '_' and '-', and begin with a letter") }@
@%- endmacro %@

@% macro gcp_project() -%@
@{ fixed("The project's ID, not its number.", "^[a-z][-a-z0-9]{4,28}[a-z0-9]$", 30) }@
@%- endmacro %@
