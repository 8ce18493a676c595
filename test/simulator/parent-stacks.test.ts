import { createAssembly, createOrganization, createProbe, getLoggedValues, listRequests, withSdkCalls } from './support/probe';

const readStatus = withSdkCalls(['CloudFormation', 'describeStacks', { StackName: '${AWS::StackId}' }]);
const createFailingProbe = (...after: string[]) => createProbe({ FailOn: ['Create'] }, ...after);

describe('creating and deleting', () => {
  test('follows dependencies, and deletes in reverse', async () => {
    const org = createOrganization();
    const created = await org.deploy(createAssembly({ B: createProbe({ Value: { 'Fn::GetAtt': ['A', 'Value'] } }), A: createProbe({ Value: 7 }) }));
    expect(created.status).toBe('CREATE_COMPLETE');
    expect(listRequests(created)).toEqual(['Create A', 'Create B']);
    expect(org.resourceAttributes('Test', 'B').Value).toBe('7');
    const destroyed = await org.destroy('Test');
    expect([destroyed.status, ...listRequests(destroyed)]).toEqual(['DELETE_COMPLETE', 'Delete B', 'Delete A']);
  });

  test('creates independent resources together, in three seconds', async () => {
    const run = await createOrganization().deploy(createAssembly({ A: { Type: 'AWS::SNS::Topic' }, B: { Type: 'AWS::SNS::Topic' } }));
    expect(run.events.filter(({ status }) => status === 'CREATE_COMPLETE').map(({ time }) => time)).toEqual([3, 3, 3, 6, 6]);
  });

  test('passes events and log lines to the listeners', async () => {
    const received: unknown[] = [];
    const org = createOrganization({ onLog: (line) => received.push(line) });
    const run = await org.deploy(createAssembly({ A: createProbe() }), { onEvent: (event) => received.push(event) });
    expect(new Set(received)).toEqual(new Set([...run.events, ...run.logs]));
  });

  test('deletes a failed resource too, and recreates the stack in the next deployment', async () => {
    const org = createOrganization();
    const run = await org.deploy(createAssembly({ A: createProbe(), B: createFailingProbe('A') }));
    expect(run).toMatchObject({ status: 'ROLLBACK_COMPLETE', reason: expect.stringContaining('Message returned: told to fail') });
    expect(listRequests(run)).toEqual(['Create A', 'Create B', 'Delete B', 'Delete A']);
    expect((await org.deploy(createAssembly({ A: createProbe() }))).status).toBe('CREATE_COMPLETE');
  });

  test("another resource's failure sends a Delete with a generated id while Create is still running", async () => {
    const run = await createOrganization().deploy(createAssembly({ Slow: createProbe({ Sleep: 200 }), Bad: createFailingProbe() }));
    expect(run.seconds).toBeLessThan(200);
    expect(getLoggedValues(run, 'event'))
      .toContainEqual(expect.objectContaining({ RequestType: 'Delete', PhysicalResourceId: expect.stringMatching(/^Test-Slow-/) }));
  });

  test('a failed delete does not keep the dependencies of the resource', async () => {
    const org = createOrganization();
    await org.deploy(createAssembly({ A: createProbe(), B: createProbe({ FailOn: ['Delete'] }, 'A') }));
    const run = await org.destroy('Test');
    expect([run.status, ...listRequests(run)]).toEqual(['DELETE_FAILED', 'Delete B', 'Delete A']);
  });

  test('without deleteContinuesAfterFailure, a failed delete keeps the dependencies of the resource, and can be retried', async () => {
    const org = createOrganization({ unknowns: { deleteContinuesAfterFailure: false } });
    await org.deploy(createAssembly({ A: createProbe(), B: createProbe({ FailOn: ['Delete'] }, 'A') }));
    for (const run of [await org.destroy('Test'), await org.destroy('Test')]) {
      expect([run.status, ...listRequests(run)]).toEqual(['DELETE_FAILED', 'Delete B']);
    }
  });

  test('a stack can be deleted while it is being created', async () => {
    const org = createOrganization();
    org.startDeploy(createAssembly({ A: createProbe({ Silent: true }) }));
    expect((await org.advance(60)).status).toBe('CREATE_IN_PROGRESS');
    const run = await org.destroy('Test');
    expect([run.status, ...listRequests(run)]).toEqual(['DELETE_COMPLETE', 'Delete A']);
  });

  test('retained resources and those whose condition is false get no request', async () => {
    const org = createOrganization();
    const resources = { Kept: { ...createProbe(), DeletionPolicy: 'Retain' }, Absent: { ...createProbe(), Condition: 'Never' } };
    expect(listRequests(await org.deploy(createAssembly(resources, { Conditions: { Never: { 'Fn::Equals': [1, 2] } } })))).toEqual(['Create Kept']);
    expect(listRequests(await org.destroy('Test'))).toEqual([]);
  });

  test.each([
    [{ Silent: true }, 'did not receive a response', 3600],
    [{ Silent: true, ServiceTimeout: 60 }, 'did not receive a response', 60],
    [{ ContentType: 'application/json', ServiceTimeout: 60 }, 'did not receive a response', 60],
    [{ Padding: 4096 }, 'Response object is too long', 0],
    [{ Value: '{{resolve:ssm-secure:key}}' }, 'Secure dynamic references are not supported', 0],
  ])('a custom resource with %j fails', async (properties, reason, seconds) => {
    const run = await createOrganization().deploy(createAssembly({ A: createProbe(properties) }), { rollback: false });
    expect(run).toMatchObject({ status: 'CREATE_FAILED', reason: expect.stringContaining(reason) });
    expect(Math.floor(run.seconds)).toBe(9 + seconds);
  });
});

describe('updating', () => {
  test('an identical deployment does nothing', async () => {
    const org = createOrganization();
    await org.deploy(createAssembly({ A: createProbe() }));
    expect(await org.deploy(createAssembly({ A: createProbe() }))).toMatchObject({ status: 'CREATE_COMPLETE', seconds: 0, events: [] });
  });

  test('removed and replaced resources are deleted in the cleanup phase, dependents first', async () => {
    const org = createOrganization();
    await org.deploy(createAssembly({ A: createProbe({ PhysicalId: 'old' }), Kept: createProbe({}, 'A'), C: createProbe({}, 'Kept') }));
    const run = await org.deploy(createAssembly({ A: createProbe({ PhysicalId: 'new' }), Kept: createProbe({}, 'A') }));
    expect([run.status, ...listRequests(run)]).toEqual(['UPDATE_COMPLETE', 'Update A', 'Delete C', 'Delete A']);
    expect(getLoggedValues(run, 'event')[2].PhysicalResourceId).toBe('old');
  });

  test('a cleanup Delete is tried three times, then abandoned', async () => {
    const org = createOrganization();
    await org.deploy(createAssembly({ A: createProbe({ FailOn: ['Delete'] }) }));
    const run = await org.deploy(createAssembly({}));
    expect([run.status, ...listRequests(run)]).toEqual(['UPDATE_COMPLETE', 'Delete A', 'Delete A', 'Delete A']);
    expect(listRequests(await org.destroy('Test'))).toEqual([]);
  });

  test.each([[false, ['Update A', 'Update B']], [true, ['Update B', 'Update A']]])(
    'a rollback swaps the properties, also of the failed resource (reverse order: %s)', async (rollbackInReverseOrder, restored) => {
      const org = createOrganization({ unknowns: { rollbackInReverseOrder } });
      await org.deploy(createAssembly({ A: createProbe({ Value: 1 }), B: createProbe(readStatus, 'A'), Dropped: createProbe() }));
      const run = await org.deploy(
        createAssembly({ A: createProbe({ Value: 2 }), Added: createProbe({}, 'A'), B: createProbe({ FailOn: ['Update'] }, 'Added') }),
      );
      expect(run.status).toBe('UPDATE_ROLLBACK_COMPLETE');
      expect(listRequests(run)).toEqual(['Update A', 'Create Added', 'Update B', ...restored, 'Delete Added']);
      expect(getLoggedValues(run, 'event')[3 + restored.indexOf('Update A')])
        .toMatchObject({ ResourceProperties: { Value: '1' }, OldResourceProperties: { Value: '2' } });
      expect(getLoggedValues(run, 'result')[0].Stacks[0].StackStatus).toBe('UPDATE_ROLLBACK_IN_PROGRESS');
    },
  );

  test('a failed rollback blocks further deployments', async () => {
    const org = createOrganization();
    await org.deploy(createAssembly({ A: createProbe({ FailOn: ['Update'] }) }));
    expect((await org.deploy(createAssembly({ A: createProbe({ Value: 2 }), B: createFailingProbe('A') }))).status).toBe('UPDATE_ROLLBACK_FAILED');
    await expect(org.deploy(createAssembly({}))).rejects.toThrow('is in UPDATE_ROLLBACK_FAILED state');
  });

  test('a cancelled update rolls back without waiting for the response', async () => {
    const org = createOrganization();
    await org.deploy(createAssembly({ A: createProbe() }));
    const run = await org.deploy(createAssembly({ A: createProbe({ Silent: true }) }), { cancelAfterSeconds: 30 });
    expect(run).toMatchObject({ status: 'UPDATE_ROLLBACK_COMPLETE', reason: 'Resource update cancelled' });
    expect(run.seconds).toBeLessThan(40);
  });

  test.each([[true, ['Delete B', 'Create B']], [false, ['Create B', 'Delete B']]])(
    'with rollback disabled, the next deployment deletes the failed resource (first: %s)', async (failedResourceDeletedFirst, expected) => {
      const org = createOrganization({ unknowns: { failedResourceDeletedFirst } });
      await org.deploy(createAssembly({ A: createProbe(), B: createFailingProbe('A') }), { rollback: false });
      const run = await org.deploy(createAssembly({ A: createProbe(), B: createProbe({}, 'A') }));
      expect([run.status, ...listRequests(run)]).toEqual(['UPDATE_COMPLETE', ...expected]);
    },
  );

  test('continueRollback reverts an update that failed with rollback disabled', async () => {
    const org = createOrganization();
    await org.deploy(createAssembly({ A: createProbe({ Value: 1 }) }));
    expect((await org.deploy(createAssembly({ A: createProbe({ Value: 2 }), B: createFailingProbe('A') }), { rollback: false })).status)
      .toBe('UPDATE_FAILED');
    expect((await org.continueRollback('Test')).status).toBe('UPDATE_ROLLBACK_COMPLETE');
    expect(org.resourceAttributes('Test', 'A').Value).toBe('1');
  });

  test.each(
    [[true, ['Update A', 'Update B']], [false, ['Update A']]],
  )('a changed attribute updates its readers only with getAttChangesPropagate: %s', async (getAttChangesPropagate, expected) => {
    const org = createOrganization({ unknowns: { getAttChangesPropagate } });
    const B = createProbe({ Value: { 'Fn::GetAtt': ['A', 'Value'] } });
    await org.deploy(createAssembly({ A: createProbe({ Value: 1 }), B }));
    expect(listRequests(await org.deploy(createAssembly({ A: createProbe({ Value: 2 }), B })))).toEqual(expected);
  });

  test('an export in use can be neither changed nor deleted', async () => {
    const org = createOrganization();
    const createExporter = (Value: string) => createAssembly({}, { name: 'Exporter', Outputs: { Out: { Value, Export: { Name: 'shared' } } } });
    await org.deploy(createExporter('one'));
    await org.deploy(createAssembly({ A: createProbe({ Value: { 'Fn::ImportValue': 'shared' } }) }));
    expect(org.resourceAttributes('Test', 'A').Value).toBe('one');
    expect(await org.deploy(createExporter('two'))).toMatchObject({ status: 'UPDATE_ROLLBACK_COMPLETE', outputs: { Out: 'one' } });
    expect((await org.destroy('Exporter')).reason).toContain('in use by Test');
  });
});

test.each([[true, 'UPDATE_COMPLETE'], [false, 'UPDATE_FAILED']])('a replacement with rollback %s ends in %s', async (rollback, expectedStatus) => {
  const org = createOrganization();
  const createBucketAssembly = (BucketName) => createAssembly({ Bucket: { Type: 'AWS::S3::Bucket', Properties: { BucketName } } });
  await org.deploy(createBucketAssembly('first'));
  expect((await org.deploy(createBucketAssembly('second'), { rollback })).status).toBe(expectedStatus);
});
