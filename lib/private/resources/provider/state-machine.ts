/**
 * Returns a state machine that invokes `functionArn` and waits `waitSeconds`, until the function returns `finished`.
 *
 * The state contains only the job id, so the execution history has no parameter value or response URL. If an invocation still fails
 * after its retries, the state `GiveUp` invokes the function with the error name, to fail the job and respond to CloudFormation.
 */
export function buildStateMachineDefinition(functionArn: string): object {
  const buildInvokeState = (parameters: object): object => ({
    Type: 'Task',
    Resource: functionArn,
    Parameters: { 'jobId.$': '$.jobId', ...parameters },
    Retry: [{ ErrorEquals: ['States.ALL'], IntervalSeconds: 1, BackoffRate: 2, MaxDelaySeconds: 60, MaxAttempts: 10 }],
    Next: 'Finished?',
  });
  return {
    StartAt: 'Step',
    States: {
      'Step': { ...buildInvokeState({}), Catch: [{ ErrorEquals: ['States.ALL'], ResultPath: '$.crash', Next: 'GiveUp' }] },
      'GiveUp': buildInvokeState({ 'crash.$': '$.crash.Error' }),
      'Finished?': { Type: 'Choice', Choices: [{ Variable: '$.finished', BooleanEquals: true, Next: 'Finished' }], Default: 'Wait' },
      'Wait': { Type: 'Wait', SecondsPath: '$.waitSeconds', Next: 'Step' },
      'Finished': { Type: 'Succeed' },
    },
  };
}
