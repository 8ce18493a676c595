import { Faults } from '../../simulator';
import { createAssembly, createOrganization, createProbe, getLoggedValues, MEMBERS, SdkCall, TOPIC_TEMPLATE, withSdkCalls } from './support/probe';

const listRoots: SdkCall = ['Organizations', 'listRoots', {}];
const createSet: SdkCall = ['CloudFormation', 'createStackSet', { StackSetName: 'topic', TemplateBody: TOPIC_TEMPLATE }];
const createInstances: SdkCall = ['CloudFormation', 'createStackInstances', { StackSetName: 'topic', Accounts: MEMBERS, Regions: ['us-east-1'] }];

describe('faults', () => {
  const deployWith = (faults: Faults, properties: object, seed = 1) =>
    createOrganization({ faults, seed }).deploy(createAssembly({ A: createProbe(properties) }));

  test('a crashed invocation makes no further call, and its retry starts cold', async () => {
    const run = await deployWith({ crashAfterCall: 1 }, withSdkCalls(createSet, listRoots));
    expect(run.calls.map(({ operation, error }) => error ?? operation)).toEqual(['CreateStackSet', 'NameAlreadyExistsException', 'ListRoots']);
    expect(getLoggedValues(run, 'invocation')).toEqual([1, 1]);
  });

  test.each(
    [['lostReplies', ['topic']], ['serverErrors', []], ['throttling', []]],
  )('with %s on every call, the SDK exhausts its retries', async (fault, sets) => {
    const org = createOrganization({ faults: { [fault]: 1 } });
    const run = await org.deploy(createAssembly({ A: createProbe(withSdkCalls(createSet)) }));
    expect(run.calls.length).toBeGreaterThan(1);
    expect(getLoggedValues(run, 'result')[0].error).toBeDefined();
    expect(org.stackSetNames()).toEqual(sets);
  });

  test('a paginator continues after empty pages', async () => {
    const org = createOrganization({ faults: { emptyPages: 0.8 } });
    const resources = {
      A: createProbe({ ...withSdkCalls(createSet, createInstances), Sleep: 200 }),
      B: createProbe(withSdkCalls(['CloudFormation', 'paginate', { StackSetName: 'topic' }]), 'A'),
    };
    const run = await org.deploy(createAssembly(resources));
    expect(getLoggedValues(run, 'result')[2].accounts).toEqual(MEMBERS);
    expect(run.calls.filter(({ operation, error }) => operation === 'ListStackInstances' && !error).length).toBeGreaterThan(2);
  });

  test('a stale page repeats a previous response', async () => {
    const list: SdkCall = ['CloudFormation', 'listStackSetOperations', { StackSetName: 'topic' }];
    const countOperations = async (stalePages: number) =>
      getLoggedValues(await deployWith({ stalePages }, withSdkCalls(createSet, list, createInstances, list)), 'result')
        .flatMap(({ Summaries }) => Summaries?.length ?? []);
    expect([await countOperations(0), await countOperations(1)]).toEqual([[0, 1], [0, 0]]);
  });

  test('requests arrive twice, and reuse their ids', async () => {
    const org = createOrganization({ faults: { duplicateRequests: 1, reusedRequestIds: 1 } });
    const runs = [
      await org.deploy(createAssembly({ A: createProbe() })),
      await org.deploy(createAssembly({ A: createProbe({ Value: 2 }) })),
      await org.advance(600),
    ];
    const events = runs.flatMap((run) => getLoggedValues(run, 'event'));
    expect(events).toHaveLength(4);
    expect(new Set(events.map(({ RequestId }) => RequestId)).size).toBe(1);
  });

  test('a response can fail, and a hook can refuse calls', async () => {
    const run = await deployWith({ failedResponses: 1, refuseCall: () => 'AccessDeniedException' }, withSdkCalls(listRoots));
    expect(getLoggedValues(run, 'result')[0].error).toBe('AccessDeniedException');
    expect(run.reason).toContain('did not receive a response');
  });

  test('the seed determines every call', async () => {
    const sdkCalls = async (seed: number) =>
      (await deployWith({ throttling: 0.5 }, withSdkCalls(createSet, createInstances, listRoots), seed)).allCalls;
    expect(await sdkCalls(3)).toEqual(await sdkCalls(3));
    expect(await sdkCalls(3)).not.toEqual(await sdkCalls(4));
  });

  test('a rate above 1 is rejected', () => {
    expect(() => createOrganization({ faults: { crashes: 5 } })).toThrow('[InvalidFaultRate] faults.crashes is 5');
  });
});
