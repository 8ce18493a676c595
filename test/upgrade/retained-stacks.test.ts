import { RemovalPolicy } from 'aws-cdk-lib';
import { createDeterministicOrganization, deployAndExpectRollback, getAccountIds, HOUR } from '../support/deployments';
import {
  createEmptyStack, createTemplateText, deployAndExpectSuccess, listInstanceAccounts, listLogEvents, listStackIds, listTemplateVersions,
  type TemplateOptions,
} from '../support/fixtures';
import { PERMISSION_MODEL_NAMES } from './baseline';
import { currentRelease, type Release, useReleasedVersion } from './releases';

const released = useReleasedVersion();

describe.each(PERMISSION_MODEL_NAMES)('a %s stack that the released version retained, without recording its id,', (model) => {
  function createReleaseStack({ library }: Release, ouPaths: string[], template: TemplateOptions, { fails = false } = {}) {
    const stack = createEmptyStack();
    const sets = new library.OrderedStackSets(stack, 'Sets', {
      permissionModel: library.PermissionModel[model](), targets: { organizationalUnits: ouPaths }, removalPolicy: RemovalPolicy.RETAIN,
    });
    const createTemplate = (options: TemplateOptions) => library.StackSetTemplate.fromString(createTemplateText(options));
    sets.addStackSet({ name: 'roles', template: createTemplate(template), capabilities: [library.Capability.NAMED_IAM] });
    if (fails) sets.addStackSet({ name: 'broken', runOrder: 2, template: createTemplate({ reads: '/missing' }) });
    return stack;
  }

  async function retainDevStacks(template: TemplateOptions) {
    const org = createDeterministicOrganization({ Prod: 1, Dev: 2 });
    await deployAndExpectSuccess(org, createReleaseStack(released, ['Prod', 'Dev'], template));
    const stackIds = listStackIds(org);
    await deployAndExpectSuccess(org, createReleaseStack(released, ['Prod'], template));
    return { org, stackIds };
  }

  test('is imported after the create conflicts with it', async () => {
    const { org, stackIds } = await retainDevStacks({ role: 'Auditor' });
    const run = await deployAndExpectSuccess(org, createReleaseStack(currentRelease, ['Prod', 'Dev'], { role: 'Auditor', version: 2 }));
    expect([listStackIds(org), listTemplateVersions(org, 'roles'), listLogEvents(run, 'instance-failed')]).toEqual([stackIds, [2, 2, 2], []]);
  });

  test('holds back its account if it has a NoEcho parameter', async () => {
    const template = { role: 'Auditor', parameters: { Token: { NoEcho: true, Default: 'token' } } };
    const { org, stackIds } = await retainDevStacks(template);
    await deployAndExpectSuccess(org, createReleaseStack(currentRelease, ['Prod', 'Dev'], template));
    expect([listInstanceAccounts(org, 'roles'), org.stacks().map(({ stackId }) => stackId).sort()]).toEqual([getAccountIds(1), stackIds]);
  });

  test('survives the rollback, by the released code, of an upgrade that imported it', async () => {
    const { org, stackIds } = await retainDevStacks({ role: 'Auditor' });
    await deployAndExpectRollback(org, createReleaseStack(currentRelease, ['Prod', 'Dev'], { role: 'Auditor' }, { fails: true }));
    await org.advance(HOUR);
    await deployAndExpectSuccess(org, createReleaseStack(released, ['Prod'], { role: 'Auditor', version: 2 }));
    expect([listInstanceAccounts(org, 'roles'), org.stacks().map(({ stackId }) => stackId).sort()]).toEqual([getAccountIds(1), stackIds]);
  });
});
