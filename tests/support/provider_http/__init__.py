"""provider-http, real and modelled, and stand-ins for the services that it calls."""
