export const ExitCode = {
  OK: 0,
  /** The command ran, and reports a deployment that failed or would be rejected. */
  FAILED: 1,
  /** The arguments or the input are invalid, or an AWS request failed. */
  ERROR: 2,
  /** `plan` found a change that `--fail-on-delete`, `--fail-on-resource-delete` or `--expect-no-changes` forbids. */
  FORBIDDEN_CHANGE: 3,
} as const;
