import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SimulatedOrganization } from '../simulator';
import { createAccounts, getAccountId, listInstanceAccounts } from '../test/support/fixtures';
import { createTemporaryDirectory, PROJECT_ROOT, runProgram, tryRunProgram } from './support/programs';

const CLIENTS_DIRECTORY = join(PROJECT_ROOT, '.cache', 'clients');
const TEMPLATE = 'Parameters: { Name: { Type: String, Default: a } }\nResources: { Topic: { Type: AWS::SNS::Topic } }';

const directory = createTemporaryDirectory();
let org: SimulatedOrganization;
let env: NodeJS.ProcessEnv;

beforeEach(async () => {
  org = new SimulatedOrganization({ accounts: createAccounts({ Prod: 2 }) });
  env = { AWS_ENDPOINT_URL: await org.endpoint({ timeScale: 1000 }), AWS_EC2_METADATA_DISABLED: 'true', HOME: directory };
});
afterEach(() => org.close());

test('the AWS CLI reads the organization, deploys a stack set and a stack, and reports an error', async () => {
  const buildCommand = (line: string) => [join(CLIENTS_DIRECTORY, 'bin', 'aws'), ...line.split(' '), '--output', 'text', '--no-cli-pager'];
  const runAws = async (line: string) => (await runProgram(buildCommand(line), directory, env)).stdout.trim();
  writeFileSync(join(directory, 'topic.yaml'), TEMPLATE);
  const ouId = org.organizationalUnitId('Prod');

  await runAws('cloudformation activate-organizations-access');
  expect(await runAws(`organizations list-children --parent-id ${ouId} --child-type ACCOUNT --query Children[].Id`))
    .toBe(`${getAccountId(1)}\t${getAccountId(2)}`);
  expect(await runAws('cloudformation validate-template --template-body file://topic.yaml --query Parameters[].ParameterKey')).toBe('Name');

  await runAws('cloudformation create-stack-set --stack-set-name topic --template-body file://topic.yaml '
    + '--permission-model SERVICE_MANAGED --auto-deployment Enabled=false');
  await runAws(`cloudformation create-stack-instances --stack-set-name topic --deployment-targets OrganizationalUnitIds=${ouId} --regions eu-west-1`);
  await new Promise<void>((resolve) => org.at(600, resolve));
  expect(await runAws('cloudformation list-stack-instances --stack-set-name topic --query Summaries[].Status')).toBe('CURRENT\tCURRENT');

  await runAws('cloudformation deploy --stack-name Topic --template-file topic.yaml');
  expect(await runAws('cloudformation list-stacks --query StackSummaries[].[StackName,StackStatus]')).toBe('Topic\tCREATE_COMPLETE');
  expect((await tryRunProgram(buildCommand('cloudformation describe-stack-set --stack-set-name missing'), directory, env)).output)
    .toContain('(StackSetNotFoundException)');
});

test('OpenTofu creates, changes and destroys a stack set, and plans nothing in between', async () => {
  cpSync(join(__dirname, 'opentofu'), directory, { recursive: true });
  const tofuEnv = { ...env, CHECKPOINT_DISABLE: '1', TF_VAR_template: TEMPLATE, TF_VAR_root_id: org.organizationalUnitId('Root') };
  const tofuPath = join(CLIENTS_DIRECTORY, 'bin', 'tofu');
  const runTofu = (...args: string[]) => runProgram([tofuPath, ...args, '-no-color', '-input=false'], directory, tofuEnv);
  await runTofu('init', `-plugin-dir=${join(CLIENTS_DIRECTORY, 'plugins')}`);

  await runTofu('apply', '-auto-approve', '-var=name=first');
  expect(listInstanceAccounts(org, 'topic')).toEqual([getAccountId(1), getAccountId(2)]);
  expect((await runTofu('plan', '-var=name=first')).stdout).toContain('No changes.');

  await runTofu('apply', '-auto-approve', '-var=name=second');
  expect(org.stacks().map(({ parameters }) => parameters.Name)).toEqual(['second', 'second']);

  await runTofu('destroy', '-auto-approve', '-var=name=second');
  expect([org.stackSetNames(), org.stacks()]).toEqual([[], []]);
});
