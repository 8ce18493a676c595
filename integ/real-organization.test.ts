import { join } from 'node:path';
import { App } from 'aws-cdk-lib';
import { deployAndExpectSuccess, destroyAndExpectSuccess, getAccountId, createOrganization } from '../test/support/fixtures';
import { ACCOUNT_PARAMETER, GREETING, createIntegrationStack, RESULT_PARAMETER, WRITER } from './real-organization/stack';
import { tryRunProgram, createTemporaryDirectory } from './support/programs';

const cdkHome = createTemporaryDirectory();

describe('the test for a real organization', () => {
  test('matches its snapshot', async () => {
    const { succeeded, output } = await tryRunProgram(['integ-runner'], join(__dirname, 'real-organization'), { CDK_HOME: cdkHome });
    expect(succeeded ? 'unchanged' : `${output}\nIf the change is intended, run "npm run integ:snapshot".`).toBe('unchanged');
    expect(output).toMatch(/UNCHANGED.*integ\.waves/);
  });

  test('deploys, removes its last wave and is destroyed in the simulator', async () => {
    const org = createOrganization();
    org.putParameter(ACCOUNT_PARAMETER, getAccountId(2));

    await deployAndExpectSuccess(org, createIntegrationStack(new App()));
    expect(org.getParameter(RESULT_PARAMETER)).toBe(GREETING);
    expect(org.instances().map(({ account }) => account)).toEqual([getAccountId(2), getAccountId(2)]);

    await deployAndExpectSuccess(org, createIntegrationStack(new App({ context: { firstWaveOnly: true } })));
    expect(org.stackSetNames()).toEqual([WRITER]);
    await destroyAndExpectSuccess(org, 'OrderedStackSetsInteg');
  });
});
