import { aws_ec2 as ec2, CfnParameter, Fn } from 'aws-cdk-lib';
import { html } from '../../cli/rehearse/markup';
import { OrderedStackSets, SecretReference, StackSetTemplate } from '../../lib';
import { buildCustomizations, withParameterValue, writeConfigDirectory } from '../lza/config-directory';
import { createEmptyStack, createOrganization, createStack } from '../support/fixtures';
import { runCommand, runCommandOnSimulator } from './command';
import { runRehearsal } from './rehearsal';

test('code in a bucket outside the app, and everything else that is not modelled, is assumed and listed', async () => {
  const template = StackSetTemplate.fromString(`
Rules: { InRegion: { Assertions: [] } }
Mappings: { Accounts: { '111122223333': { Name: shop } } }
Resources:
  Handler:
    Type: AWS::Lambda::Function
    Properties:
      Code: { S3Bucket: vendor-code, S3Key: handler.zip }
      FunctionName: !FindInMap [Accounts, !Ref AWS::AccountId, Name]
      Description: !Select [1, !Split [',', !ImportValue Subnets]]
      Role: !FutureFunction role
`);
  expect(await runRehearsal([createStack([{ name: 'a', template }])], { accounts: 1 })).toMatchObject({
    succeeded: true,
    assumptions: expect.arrayContaining([/^Function code .*: s3:\/\/vendor-code\/handler.zip$/, /^Exports .*: Subnets$/, /: Fn::FutureFunction$/,
      /^Template rules .*: InRegion$/, /^Resources of types .*: AWS::Lambda::Function$/].map((pattern) => expect.stringMatching(pattern))),
  });
});

test('a value that the rehearsal replaces violates no parameter constraint', async () => {
  const stack = createEmptyStack();
  const vpc = new ec2.CfnVPC(stack, 'Vpc', { cidrBlock: '10.0.0.0/16' });
  const count = new CfnParameter(stack, 'Count', { type: 'Number' });
  const parameters = { Id: vpc.ref, Range: vpc.attrCidrBlock, Imported: Fn.importValue('External'), Count: count.valueAsString };
  const constrained = { Type: 'String', NoEcho: true, AllowedPattern: '\\d{3}' };
  const template = StackSetTemplate.fromString(JSON.stringify({
    Parameters: Object.fromEntries([...Object.keys(parameters), 'Secret'].map((name) => [name, constrained])),
    Resources: { Topic: { Type: 'AWS::SNS::Topic' } },
  }));
  const secretParameters = { Secret: SecretReference.fromSecretsManager('secret') };
  new OrderedStackSets(stack, 'Sets', { stackSets: [{ name: 'a', template, parameters, secretParameters, targets: { accounts: ['Audit'] } }] });
  expect((await runRehearsal([stack])).runs).toMatchObject([{ status: 'CREATE_COMPLETE' }]);
});

test.each([
  ['a misspelled replacement', buildCustomizations(withParameterValue('"{{ Stemm }}"')), /yaml:\d+: \{\{ Stemm \}\} is not defined/],
  ['a file without stack sets', 'customizations: {}', /no stack set is deployed/],
])('rehearse and plan print the warning for %s', async (_name, customizations, expected) => {
  const directory = writeConfigDirectory(customizations);
  expect((await runCommand(['rehearse', directory])).stdout).toMatch(expected);

  const org = createOrganization({ Prod: 1 });
  const { stdout } = await runCommandOnSimulator(org, ['plan', directory, '--stack', 'Customizations']).finally(() => org.close());
  expect(stdout).toMatch(expected);
});

test('the timeline escapes characters that change the text direction', () => {
  expect(html`<td>${'Shop\u202Epot\x1b'}</td>`.text).toBe('<td>Shop\\u202epot\\u001b</td>');
});
