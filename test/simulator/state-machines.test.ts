import { createAssembly, createOrganization, createProbe, getLoggedValues, SdkCall, withSdkCalls } from './support/probe';

describe('state machines', () => {
  const definition = {
    StartAt: 'Step',
    States: {
      Step: {
        Type: 'Task',
        Resource: '${Handler.Arn}',
        Retry: [{ ErrorEquals: ['States.ALL'], IntervalSeconds: 10, MaxDelaySeconds: 15, MaxAttempts: 3 }],
        Catch: [{ ErrorEquals: ['RangeError'], ResultPath: '$.caught', Next: 'Done' }],
        Next: 'More',
      },
      More: { Type: 'Choice', Choices: [{ Variable: '$.more', BooleanEquals: true, Next: 'Wait' }], Default: 'Done' },
      Wait: { Type: 'Wait', SecondsPath: '$.seconds', Next: 'Step' },
      Done: { Type: 'Succeed' },
    },
  };
  const Machine = {
    Type: 'AWS::StepFunctions::StateMachine',
    Properties: { RoleArn: { 'Fn::GetAtt': ['Role', 'Arn'] }, DefinitionString: { 'Fn::Sub': JSON.stringify(definition) } },
  };
  async function startExecutions(...inputs: object[]) {
    const org = createOrganization();
    const sdkCalls = inputs.map(
      (input): SdkCall => ['SFN', 'startExecution', { stateMachineArn: '${Machine}', name: 'job', input: JSON.stringify(input) }],
    );
    const run = await org.deploy(createAssembly({ Machine, A: createProbe(withSdkCalls(...sdkCalls)) }));
    return { org, run, execution: run.executions[0] };
  }

  test('loop until a choice ends them, and a name runs once', async () => {
    const { org, run, execution } = await startExecutions({ left: 3 }, { left: 3 }, { left: 4 });
    await org.advance(60);
    expect(run.executions).toHaveLength(1);
    expect(getLoggedValues(run, 'result').map(({ error }) => error)).toEqual([undefined, undefined, 'ExecutionAlreadyExists']);
    expect(execution).toMatchObject({ status: 'SUCCEEDED', historyEvents: 29 });
  });

  test('retry with a capped backoff, then catch', async () => {
    const { org, execution } = await startExecutions({ crash: true });
    await org.advance(60);
    expect(Math.floor(execution.end! - execution.start)).toBe(10 + 15 + 15);
    expect(JSON.parse(execution.payloads.at(-1)!)).toMatchObject({ crash: true, caught: { Error: 'RangeError' } });
  });

  test('fail at 25,000 events', async () => {
    const { org, execution } = await startExecutions({ left: 3000 });
    await org.advance(40_000);
    expect(execution).toMatchObject({ status: 'FAILED', error: expect.stringContaining('maximum number of history events') });
  });

  test('abort their executions when they are deleted', async () => {
    const { org, execution } = await startExecutions({ left: 100 });
    await org.destroy('Test');
    expect((await org.advance(60)).logs).toEqual([]);
    expect(execution.status).toBe('ABORTED');
  });
});
