import { App, Stack } from 'aws-cdk-lib';
import { AccountChanges } from '../../lib';
import {
  createOrganization, createStack, createTemplate, deployAndExpectSuccess, getAccountId, listAttempts, listInstanceAccounts, listTemplateVersions,
} from '../support/fixtures';
import { useTemporaryDirectory } from './seeds';

const [firstDirectory, secondDirectory] = [useTemporaryDirectory(), useTemporaryDirectory()];

function synthesizeAssembly(outdir, sets) {
  const app = new App({ outdir });
  createStack(sets, { accountChanges: AccountChanges.ignore() }, new Stack(app, 'Baseline'));
  return { assemblyDirectory: app.synth().directory };
}

function listAcceptedOperations(run) {
  const operations = run.calls.filter(({ operation, error }) => /^(Create|Update|Delete)Stack/.test(operation) && !error);
  return operations.map(({ operation, input }) => `${operation} ${input.StackSetName}`).sort();
}

test('a deployment converges, and repeats no operation, after a Lambda crash at any API call', async () => {
  const first = synthesizeAssembly(firstDirectory, [{ name: 'changed' }, { name: 'dropped' }]);
  const second = synthesizeAssembly(secondDirectory, [
    { name: 'changed', template: createTemplate({ version: 2, writes: '/value' }), targets: { organizationalUnits: ['Prod', 'Dev'] } },
    { name: 'added', runOrder: 2, template: createTemplate({ reads: '/value' }) },
  ]);
  const deployUpdate = async (crashAfterCall) => {
    const org = createOrganization({ Prod: 1, Dev: 1 }, { instanceSeconds: () => 0 });
    await deployAndExpectSuccess(org, first);
    org.faults = { crashAfterCall };
    return { org, run: await deployAndExpectSuccess(org, second) };
  };

  const { run: referenceRun } = await deployUpdate(undefined);
  const callCount = referenceRun.allCalls.filter(({ source }) => source === 'provider').length;
  expect(listAttempts(referenceRun)).toEqual(['CREATE added 1', 'CREATE changed 2', 'DELETE dropped 1', 'UPDATE changed 1']);

  let crashCount = 0;
  for (let callNumber = 1; callNumber <= callCount; callNumber++) {
    const { org, run } = await deployUpdate(callNumber);
    crashCount += Number(run.logs.some(({ message }) => message.includes('Runtime exited')));
    expect({ callNumber, attempts: listAttempts(run), operations: listAcceptedOperations(run) })
      .toEqual({ callNumber, attempts: listAttempts(referenceRun), operations: listAcceptedOperations(referenceRun) });
    expect([org.stackSetNames().sort(), listTemplateVersions(org, 'changed'), listInstanceAccounts(org, 'added')])
      .toEqual([['added', 'changed'], [2, 2], [getAccountId(1)]]);
  }
  expect(crashCount).toBeGreaterThan(0.9 * callCount);
}, 900_000);
