name: bench
groupRef: bench
backends:
  - {name: echo, url: "${BACKEND}", transport: streamable-http}
incomingAuth:
  type: anonymous
  authz:
    type: cedar
    policies:
      - 'permit(principal, action == Action::"call_tool", resource == Tool::"echo_echo");'
outgoingAuth:
  source: inline
  default: {type: unauthenticated}
aggregation:
  conflictResolution: prefix
  conflictResolutionConfig: {prefixFormat: "{workload}_"}
audit:
  enabled: true
  logFile: "${FOLDER}/audit.log"
