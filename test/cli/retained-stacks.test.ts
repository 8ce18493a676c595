import { RemovalPolicy } from 'aws-cdk-lib';
import { formatPreview } from '../../cli/plan/format-preview';
import { createDeterministicOrganization, targetOus } from '../support/deployments';
import { createStack, createTemplate, deployAndExpectSuccess } from '../support/fixtures';
import { runCommandOnSimulator } from './command';
import { describeChanges, previewAndExpectReadOnly } from './preview';

/** Returns an organization in which account 2 has a retained stack, and a stack that targets accounts 1 to 3. */
async function retainDevStack(NoEcho: boolean) {
  const org = createDeterministicOrganization({ Prod: 1, Dev: 1, Test: 1 });
  const template = createTemplate({ parameters: { Token: { NoEcho, Default: 'token' } } });
  const roles = { name: 'roles', removalPolicy: RemovalPolicy.RETAIN, template };
  await deployAndExpectSuccess(org, createStack([roles], targetOus('Prod', 'Dev')));
  await deployAndExpectSuccess(org, createStack([roles]));
  return { org, stack: createStack([roles], targetOus('Prod', 'Dev', 'Test')) };
}

test('plan shows the import of a retained stack', async () => {
  const { org, stack } = await retainDevStack(false);
  const preview = await previewAndExpectReadOnly(org, stack).finally(() => org.close());
  expect(describeChanges(preview)).toEqual(['create roles 3: account newly targeted', 'import roles 2: its stack was retained']);
  expect(preview.warnings).toEqual([]);
  expect(formatPreview(preview, false).at(-1)).toMatchObject({ text: 'Instances: 1 to create, 1 to import.' });
});

test('plan warns that a stack with a NoEcho parameter cannot be imported, and status then shows the reason', async () => {
  const { org, stack } = await retainDevStack(true);
  try {
    expect((await previewAndExpectReadOnly(org, stack)).warnings).toEqual([expect.stringContaining('would be held back')]);
    await deployAndExpectSuccess(org, stack);
    expect((await runCommandOnSimulator(org, ['status', 'Baseline'])).stdout).toMatch(/Account2[^]*could not import the retained stack.*NoEcho/);
  } finally {
    await org.close();
  }
});
