import { CfnParameter, aws_ssm as ssm } from 'aws-cdk-lib';
import { OrderedStackSets } from '../../lib';
import { createDeterministicOrganization, createFailingStackSet, deployAndExpectRollback, getParameterValues } from '../support/deployments';
import {
  createEmptyStack, createStack, createTemplate, deployAndExpectSuccess, expectFinishedBeforeStart, getAccountId, listAttempts, listStackIds,
} from '../support/fixtures';

const exporter = { name: 'exporter', template: createTemplate({ exports: 'Key' }) };
const importer = { name: 'importer', runOrder: 2, template: createTemplate({ imports: 'Key' }) };

describe('targets from a stack parameter', () => {
  function createParameterizedStack(...sets) {
    const stack = createEmptyStack();
    const organizationalUnits = new CfnParameter(stack, 'Units', { type: 'CommaDelimitedList' }).valueAsList;
    return createStack([exporter, importer, ...sets], { targets: { organizationalUnits } }, stack);
  }

  test('are added and removed in order, as for a literal', async () => {
    const org = createDeterministicOrganization({ Prod: 1, Dev: 1 });
    await deployAndExpectSuccess(org, createParameterizedStack(), { parameters: { Units: 'Prod' } });

    const added = await deployAndExpectSuccess(org, createParameterizedStack(), { parameters: { Units: 'Prod,Dev' } });
    expect(listAttempts(added)).toEqual(['CREATE exporter 2', 'CREATE importer 2']);
    expectFinishedBeforeStart(added, 'exporter', 'importer');

    const removed = await deployAndExpectSuccess(org, createParameterizedStack(), { parameters: { Units: 'Dev' } });
    expect(listAttempts(removed)).toEqual(['DELETE exporter 1', 'DELETE importer 1']);
    expectFinishedBeforeStart(removed, 'importer', 'exporter');
  });

  test('return to the old value when the new one fails', async () => {
    const org = createDeterministicOrganization({ Prod: 1, Dev: 1 });
    org.putParameter('/missing', 'only here', { account: getAccountId(1) });
    await deployAndExpectSuccess(org, createParameterizedStack(createFailingStackSet(3)), { parameters: { Units: 'Prod' } });
    const before = listStackIds(org);
    await deployAndExpectRollback(org, createParameterizedStack(createFailingStackSet(3)), { parameters: { Units: 'Dev' } });
    expect(listStackIds(org)).toEqual(before);
  });
});

describe('deploy-time values', () => {
  const createSizedSet = (Size) => ({ name: 'sized', template: createTemplate({ parameters: { Size: {} } }), parameters: { Size } });

  test('a stack parameter is passed to a set, and a new value alone updates it', async () => {
    const org = createDeterministicOrganization({ Prod: 1 });
    const stack = createEmptyStack();
    createStack([createSizedSet(new CfnParameter(stack, 'Size').valueAsString), { name: 'other', runOrder: 2 }], {}, stack);
    await deployAndExpectSuccess(org, stack, { parameters: { Size: 'small' } });
    expect(listAttempts(await deployAndExpectSuccess(org, stack, { parameters: { Size: 'large' } }))).toEqual(['UPDATE sized 1']);
    expect(getParameterValues(org, 'sized', 'Size')).toEqual({ 1: 'large' });
  });

  test('an attribute of another resource is passed to a set', async () => {
    const org = createDeterministicOrganization({ Prod: 1 });
    const stack = createEmptyStack();
    const source = new ssm.CfnParameter(stack, 'Source', { type: 'String', value: 'huge' });
    await deployAndExpectSuccess(org, createStack([createSizedSet(source.attrValue)], {}, stack));
    expect(getParameterValues(org, 'sized', 'Size')).toEqual({ 1: 'huge' });
  });

  test('an account name becomes its id', async () => {
    const org = createDeterministicOrganization({ Prod: 1, Dev: 1 });
    const stack = createEmptyStack();
    const sets = new OrderedStackSets(stack, 'Sets', { targets: { organizationalUnits: ['Prod'] } });
    sets.addStackSet(createSizedSet(sets.accountId('Account2')));
    await deployAndExpectSuccess(org, stack);
    expect(getParameterValues(org, 'sized', 'Size')).toEqual({ 1: getAccountId(2) });
  });
});
