import { aws_sqs as sqs, CfnParameter, type Stack } from 'aws-cdk-lib';
import type { SimulatedOrganization } from '../../simulator';
import { createEmptyStack, createOrganization, createStack, createTemplate, deployAndExpectSuccess } from '../support/fixtures';
import { runCommandOnSimulator } from './command';

let org: SimulatedOrganization;
afterEach(() => org.close());

/** Returns a stack whose protected stack set has a parameter with a deploy-time value. */
function createProtectedStack(version: number): Stack {
  const stack = createEmptyStack();
  const Size = new CfnParameter(stack, 'Size', { default: 'small' }).valueAsString;
  const template = createTemplate({ version, parameters: { Size: {} } });
  return createStack([{ name: 'guarded', terminationProtection: true, template, parameters: { Size } }], {}, stack);
}

describe('the next deployment after unprotect restores termination protection', () => {
  beforeEach(async () => {
    org = createOrganization({ Prod: 1 }, { instanceSeconds: () => 1 });
    await deployAndExpectSuccess(org, createProtectedStack(1));
    expect((await runCommandOnSimulator(org, ['unprotect', 'Baseline', 'guarded'])).code).toBe(0);
  });

  test('so removing the construct afterwards deletes nothing', async () => {
    await deployAndExpectSuccess(org, createProtectedStack(2));
    const stackWithoutConstruct = createEmptyStack();
    new sqs.Queue(stackWithoutConstruct, 'Unrelated');
    expect((await org.deploy(stackWithoutConstruct)).attempts).toEqual([]);
    expect(org.stackSetNames()).toEqual(['guarded']);
  });

  test('even if only a deploy-time value changed', async () => {
    expect((await deployAndExpectSuccess(org, createProtectedStack(1), { parameters: { Size: 'large' } })).attempts).toHaveLength(1);
    org.updateTerminationProtection('Baseline', false);
    expect(await org.destroy('Baseline')).toMatchObject({ status: 'DELETE_FAILED', attempts: [] });
  });
});
