import { OrderedStackSets, StackSetTemplate } from '../../lib';
import { runCommandOnSimulator, synthesizeAssembly } from '../cli/command';
import { createDeterministicOrganization, deployAndExpectRollback, expectNoWrites } from '../support/deployments';
import { createEmptyStack, createStack, deployAndExpectSuccess } from '../support/fixtures';

const TOPIC = 'Resources: { Topic: { Type: AWS::SNS::Topic } }';
const createStackSet = (name: string, runOrder: number, body: string) => ({ name, runOrder, template: StackSetTemplate.fromString(body) });
const writer = createStackSet('writer', 1, `Resources: { Value: { Type: AWS::SSM::Parameter, Properties: { Name: /shared, Value: a } } }
Outputs: { Value: { Value: a, Export: { Name: shared } } }`);
const ssmReader = createStackSet('reader', 2, `${TOPIC}\nOutputs: { Value: { Value: '{{resolve:ssm:/shared}}' } }`);
const exportReader = createStackSet('reader', 2, `${TOPIC}\nOutputs: { Value: { Value: !ImportValue shared } }`);

async function deployWriterAnd(reader) {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createStack([writer, reader]));
  return org;
}

test('plan and the deployment reject dropping the writer of an SSM parameter that is still read, until the token confirms it', async () => {
  const org = await deployWriterAnd(ssmReader);
  const run = await deployAndExpectRollback(org, createStack([ssmReader]));
  expectNoWrites(run);
  const [, confirmationToken] = /reader reads the SSM parameter "\/shared", which stack set writer .* confirmationToken: '(\w+)'/.exec(run.reason!)!;

  const plan = await runCommandOnSimulator(org, ['plan', synthesizeAssembly(createStack([ssmReader]))]).finally(() => org.close());
  expect(plan).toMatchObject({ code: 1, stdout: expect.stringContaining(`confirmationToken: '${confirmationToken}'`) });

  await deployAndExpectSuccess(org, createStack([ssmReader], { confirmationToken }));
  expect(org.stackSetNames()).toEqual(['reader']);
});

test('removing an export that is still imported from a template is rejected', async () => {
  const org = await deployWriterAnd(exportReader);
  const { reason } = await deployAndExpectRollback(org, createStack([createStackSet('writer', 1, TOPIC), exportReader]));
  expect(reason).toMatch(/\[ConfirmationRequired\] Stack set reader reads the export "shared"/);
});

test('a reader in another construct of the stack is considered', async () => {
  const createTwoConstructs = (stackSets) => {
    const stack = createEmptyStack();
    const props = { targets: { organizationalUnits: ['Prod'] } };
    const writers = new OrderedStackSets(stack, 'Writers', { ...props, stackSets });
    new OrderedStackSets(stack, 'Readers', { ...props, stackSets: [ssmReader] }).node.addDependency(writers);
    return stack;
  };
  const org = createDeterministicOrganization();
  const other = createStackSet('other', 1, TOPIC);
  await deployAndExpectSuccess(org, createTwoConstructs([writer, other]));
  expect((await deployAndExpectRollback(org, createTwoConstructs([other]))).reason).toContain('[ConfirmationRequired]');
});

test.each([
  ['the reader is dropped too', [createStackSet('other', 1, TOPIC)]],
  ['the reader acknowledges the value', [{ ...ssmReader, acknowledgeOrder: ['/shared'] }]],
])('no token is needed if %s', async (_name, stackSets) => {
  const org = await deployWriterAnd(ssmReader);
  await deployAndExpectSuccess(org, createStack(stackSets));
  expect(org.stackSetNames()).not.toContain('writer');
});
