import { DEFAULT_UNKNOWNS, SimulatedOrganization } from '../simulator';
import { createOrganization, getAccountId } from '../test/support/fixtures';
import { createEnvironment } from './real-organization/unknowns/environment';
import { runProbes } from './real-organization/unknowns/run-probes';

let org: SimulatedOrganization;
afterEach(() => org.close());

async function connectToSimulator(unknowns = {}, accountIndexes = [1, 2]) {
  org = createOrganization({ Prod: 3 }, { unknowns });
  const clientConfig = { endpoint: await org.endpoint(), region: 'us-east-1', credentials: { accessKeyId: 'dummy', secretAccessKey: 'dummy' } };
  return createEnvironment({ accountIds: accountIndexes.map(getAccountId), memberRoleName: 'unused', clientConfig });
}

async function runOnSimulator(unknowns: object) {
  const lines: string[] = [];
  const isAsExpected = await runProbes({
    ...await connectToSimulator(unknowns),
    sleep: (seconds) => org.advance(seconds),
    // The simulator's DeleteStack does not apply to the stack of an instance.
    deleteMemberStack: async ({ StackSetId, Account, Region }) => org.deleteStack(StackSetId!.split(':')[0], Account!, Region!),
  }, (line) => lines.push(line));
  expect([lines.filter((line) => line.startsWith('ERROR')), org.stackSetNames(), org.stacks()]).toEqual([[], [], []]);
  const listNames = (verdict: string) => lines.filter((line) => line.startsWith(verdict)).map((line) => line.split(/\s+/)[1]);
  return { isAsExpected, expectedNames: listNames('expected'), differingNames: listNames('DIFFERS') };
}

test('the probes report the default of each unknown that they test, and its inverse when the simulator inverts it', async () => {
  const { isAsExpected, expectedNames, differingNames } = await runOnSimulator({});
  expect([isAsExpected, differingNames]).toEqual([true, []]);
  const unknownNames = expectedNames.filter((name) => name in DEFAULT_UNKNOWNS);
  expect([expectedNames.length, unknownNames.length]).toEqual([19, 12]);

  await org.close();
  const inverted = await runOnSimulator(Object.fromEntries(unknownNames.map((name) => [name, !(DEFAULT_UNKNOWNS as any)[name]])));
  expect([inverted.isAsExpected, inverted.differingNames]).toEqual([false, unknownNames]);
});

test.each([[[1]], [[1, 1]], [[0, 1]]])('the probes refuse the accounts %j', async (accountIndexes) => {
  await expect(connectToSimulator({}, accountIndexes)).rejects.toThrow('Specify two different member accounts');
});
