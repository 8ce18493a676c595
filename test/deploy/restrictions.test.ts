import { CfnResource } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { OrderedStackSets } from '../../lib';
import {
  createEmptyStack, createOrganization, createStack, createTemplate, deployAndExpectSuccess, expectFinishedBeforeStart, getAccountId, listAttempts,
} from '../support/fixtures';

const ONE_SECOND_ATTEMPTS = { instanceSeconds: () => 1 };

function listInstanceLocations(org) {
  return org.instances().map(({ account, region }) => `${account} ${region}`).sort();
}

test('a region can be restricted to some of the accounts, and lifting that adds only the difference', async () => {
  const org = createOrganization({ Prod: 1, Dev: 1 }, ONE_SECOND_ATTEMPTS);
  const set = { name: 'backups', targets: { organizationalUnits: ['Prod', 'Dev'] }, regions: ['us-east-1', 'eu-west-1'] };
  await deployAndExpectSuccess(org, createStack([
    { ...set, restrictions: [{ regions: ['eu-west-1'], targets: { organizationalUnits: ['Prod'] } }] },
  ]));
  expect(listInstanceLocations(org)).toEqual([`${getAccountId(1)} eu-west-1`, `${getAccountId(1)} us-east-1`, `${getAccountId(2)} us-east-1`]);
  expect(listAttempts(await deployAndExpectSuccess(org, createStack([set])))).toEqual(['CREATE backups 2']);
});

test('a pilot account that leaves the OU loses its stack, and gets none elsewhere', async () => {
  const org = createOrganization({ Prod: 2, Dev: 1 }, ONE_SECOND_ATTEMPTS);
  await deployAndExpectSuccess(org, createStack([{ name: 'pilot', restrictions: [{ targets: { accounts: ['Account2', 'Account3'] } }] }]));
  expect(listInstanceLocations(org)).toEqual([`${getAccountId(2)} us-east-1`]);
  org.moveAccount(getAccountId(2), 'Dev');
  await org.advance(900);
  await org.approve('Baseline', { deletions: true });
  await org.advance(300);
  expect(listInstanceLocations(org)).toEqual([]);
});

test('construct dependencies to, from and between stack sets are kept', async () => {
  const stack = createEmptyStack();
  const sets = new OrderedStackSets(stack, 'Sets', { targets: { organizationalUnits: ['Prod'] } });
  const [first, second] = ['first', 'second'].map((name) => sets.addStackSet({ name, template: createTemplate() }));
  const [before, after] = ['Before', 'After'].map((name) => new CfnResource(stack, name, { type: 'AWS::SQS::Queue' }));
  first.node.addDependency(before);
  second.node.addDependency(first);
  after.node.addDependency(second);

  const run = await deployAndExpectSuccess(createOrganization({ Prod: 1 }, ONE_SECOND_ATTEMPTS), stack);
  expectFinishedBeforeStart(run, 'first', 'second');
  expect(run.events.find(({ logicalId }) => logicalId === 'After')!.time).toBeGreaterThan(Math.max(...run.attempts.map(({ end }) => end)));
  const wave: any = Object.values(Template.fromStack(stack).findResources('Custom::StackSetWave'))[0];
  expect(wave.DependsOn).toContain('Before');
});
