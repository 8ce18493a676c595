// Dummy credentials and a closed local endpoint keep every AWS client that a test starts away from real accounts.
Object.assign(process.env, {
  AWS_ACCESS_KEY_ID: 'dummy',
  AWS_SECRET_ACCESS_KEY: 'dummy',
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  AWS_EC2_METADATA_DISABLED: 'true',
  CDK_DISABLE_CLI_TELEMETRY: 'true',
  CDK_NOTICES: 'false',
  // CDK's own template validation costs a second per process; one test runs the same validator.
  CDK_VALIDATION: 'false',
  CDK_DISABLE_STACK_TRACE: 'true',
});
