import { createCommandClients } from '../../cli/aws/session';
import { readStackStatus } from '../../cli/aws/stack';
import { formatStatus } from '../../cli/status/format-status';
import { createDeterministicOrganization, createFailingStackSet, deployAndExpectRollback } from '../support/deployments';
import { createOrganization, createStack, deployAndExpectSuccess, listLogEvents } from '../support/fixtures';

async function readStatus(org) {
  return readStackStatus(createCommandClients({ endpointUrl: await org.endpoint(), region: 'us-east-1' }), 'Baseline').finally(() => org.close());
}

test('an OU name suggests its full path, and a mistyped account id suggests no other id', async () => {
  const targets = { organizationalUnits: ['Prod'], accounts: ['100000000009'] };
  const { reason } = await createOrganization({ 'Projects/Prod': 1 }).deploy(createStack([{ name: 'a', targets }]));
  expect(reason).toContain('no organizational unit "Prod". Did you mean "Projects/Prod"?');
  expect(reason).toContain('no account "100000000009". Check the name');
});

test('a background failure says when the run repeats', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createStack([{ name: 'a' }]));
  org.failing = { account: '200000000000' };
  org.addAccount({ id: '200000000000', name: 'New', organizationalUnit: 'Prod' });
  const [{ failure }] = listLogEvents(await org.advance(900), 'job-failed');
  expect(failure).toMatch(/The run repeats by itself soon after 2027-01-01 00:\d\d UTC, or now with `ordered-stacksets reconcile Baseline`/);
  expect(failure).not.toContain('deploy again');
});

test('status measures durations with the clock of the endpoint', async () => {
  const org = createOrganization({ Prod: 1 }, { instanceSeconds: () => 1000 });
  org.startDeploy(createStack([{ name: 'a' }]));
  await org.advance(300);
  const [{ seconds, stackSets }] = (await readStatus(org)).waves;
  expect([seconds, stackSets[0].seconds].map((duration) => duration! > 200 && duration! < 300)).toEqual([true, true]);
});

test('status says that it shows the previous configuration after a rollback', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createStack([{ name: 'a' }]));
  await deployAndExpectRollback(org, createStack([{ name: 'a' }, createFailingStackSet(2)]));
  expect(formatStatus(await readStatus(org))[1]).toMatch(/rolled back\. The waves below show the previous configuration/);
});
