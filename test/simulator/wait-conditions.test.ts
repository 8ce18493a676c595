import { createAssembly, createOrganization, createProbe, getLoggedValues } from './support/probe';

describe('wait conditions', () => {
  const createWaitResources = (Status: string, more = {}, Timeout = 100) => ({
    Handle: { Type: 'AWS::CloudFormation::WaitConditionHandle' },
    A: createProbe({ Signal: { Url: { Ref: 'Handle' }, Status }, ...more }),
    Wait: { Type: 'AWS::CloudFormation::WaitCondition', DependsOn: 'A', Properties: { Handle: { Ref: 'Handle' }, Timeout } },
  });

  test.each([
    ['SUCCESS', undefined],
    ['FAILURE', "WaitCondition received failed message: 'as told' for uniqueId: probe"],
    ['FAILED', 'WaitCondition timed out. Received 0 conditions when expecting 1'],
  ])('a %s signal sent before the condition exists determines its result', async (status, reason) => {
    expect((await createOrganization().deploy(createAssembly(createWaitResources(status)))).reason).toBe(reason);
  });

  test('a handle expires after 12 hours, and a condition cannot be updated', async () => {
    const org = createOrganization();
    await org.deploy(createAssembly(createWaitResources('SUCCESS')));
    await org.advance(43_200);
    const run = await org.deploy(createAssembly(createWaitResources('SUCCESS', { Value: 2 }, 200)));
    expect(getLoggedValues(run, 'rejectedStatus')).toContain(403);
    expect(run).toMatchObject({ status: 'UPDATE_ROLLBACK_COMPLETE', reason: expect.stringContaining('WaitCondition is not supported') });
  });
});
