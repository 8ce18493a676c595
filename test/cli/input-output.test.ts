import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { App, Stack, Stage } from 'aws-cdk-lib';
import { readAssembly } from '../../cli/assembly/assembly';
import { formatOrganizationFile, readOrganizationFile } from '../../cli/rehearse/organization-file';
import { renderTimelinePage } from '../../cli/rehearse/timeline';
import { writeConfigDirectory, buildCustomizations } from '../lza/config-directory';
import { createStack } from '../support/fixtures';
import { synthesizeAssembly, COMMAND_PATH, expectOneLineError, writeTemporaryFile, runCommand, createTemporaryPath } from './command';

test('--help loads no file other than cli.js', async () => {
  const isolatedCommand = createTemporaryPath('cli.js');
  cpSync(COMMAND_PATH, isolatedCommand);
  const { code, stdout } = await runCommand(['--help'], {}, isolatedCommand);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/plan[^]*status[^]*rehearse[^]*reconcile/)]);
});

test('only a config directory needs aws-cdk-lib', async () => {
  const toolsDirectory = createTemporaryPath('dist-tools');
  cpSync(dirname(COMMAND_PATH), toolsDirectory, { recursive: true });
  const runRehearse = (directory) => runCommand(['rehearse', directory, '--accounts', '1'], {}, join(toolsDirectory, 'cli.js'));
  expect((await runRehearse(synthesizeAssembly(createStack([{ name: 'a' }])))).code).toBe(0);
  expectOneLineError(await runRehearse(writeConfigDirectory(buildCustomizations({}), { 'accounts-config.yaml': undefined })), /\[CdkNotInstalled\] .*npm install aws-cdk-lib/);
});

test.each([
  ['no credentials', ['status', 'Baseline'], { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined }, /No usable AWS credentials/],
  ['an unknown profile', ['reconcile', 'Baseline', '--profile', 'nobody'], {}, /No usable AWS credentials/],
  ['no region', ['status', 'Baseline'], { AWS_REGION: undefined }, /No AWS region/],
  ['no connection', ['status', 'Baseline'], {}, /cannot be reached.*ECONNREFUSED/],
  ['a path that does not exist', ['plan', 'nowhere'], {}, /\[InvalidSourceDirectory\] nowhere does not exist/],
  ['an app directory instead of its assembly', ['rehearse', join(__dirname, '..', '..', 'examples', 'baseline')], {}, /\[InvalidSourceDirectory\] .*Run cdk synth there/],
  ['a manifest with invalid JSON', ['plan', dirname(writeTemporaryFile('manifest.json', '{'))], {}, /\[UnreadableAssembly\] Cannot read .*manifest.json/],
  ['destroy as the first step', ['rehearse', 'destroy'], {}, /\[InvalidArgument\] .*nothing to destroy/],
  ['a timeline path in a missing directory', ['rehearse', 'cdk.out', '--html', 'nowhere/timeline.html'], {}, /\[InvalidArgument\] --html cannot write/],
  ['a count that is not a number', ['rehearse', 'cdk.out', '--accounts', 'many'], {}, /\[InvalidArgument\] .*'many'.*integer/],
])('%s causes a one-line error', async (_title, args, env, message) => expectOneLineError(await runCommand(args, env), message));

describe('the cloud assembly reader', () => {
  test.each(['20.0.0', '999.0.0'])('accepts schema version %s, unknown fields and a dependency of an unknown type', (version) => {
    const directory = synthesizeAssembly(createStack([{ name: 'a' }]));
    const manifestPath = join(directory, 'manifest.json');
    const { artifacts } = JSON.parse(readFileSync(manifestPath, 'utf8'));
    artifacts.Future = { type: 'cdk:future' };
    artifacts.Baseline.dependencies.push('Future');
    writeFileSync(manifestPath, JSON.stringify({ version, artifacts, futureField: true }));
    expect(readAssembly(directory)).toMatchObject([{ name: 'Baseline', dependencies: [], assetManifestPaths: [expect.any(String)] }]);
  });

  test('selects a stack of a stage by its construct path', () => {
    const app = new App();
    new Stack(new Stage(app, 'Prod', { env: { region: 'eu-west-1' } }), 'Baseline');
    expect(readAssembly(app.synth().directory, 'Prod/Baseline')).toMatchObject([{ name: 'Prod-Baseline', account: undefined, region: 'eu-west-1' }]);
  });
});

describe('the organization file', () => {
  const parseOrganization = (text) => readOrganizationFile(writeTemporaryFile('organization.yaml', text));

  test('keeps leading zeros, and accepts a byte order mark, CRLF, a Root prefix and YAML 1.1 booleans', () => {
    const { accounts } = parseOrganization('\uFEFFaccounts:\r\n  - { id: 012345678901, name: 2024, organizationalUnit: /Root/Work/, closed: no }\r\n');
    expect(accounts).toEqual([{ id: '012345678901', name: '2024', organizationalUnit: 'Work', closed: false }]);
  });

  test('is written with one entry per line and quoted ids', () => {
    const accounts = [{ id: '012345678901', name: 'no', organizationalUnit: 'Root', email: undefined, closed: true }];
    const text = formatOrganizationFile({ accounts, organizationalUnits: [] });
    expect(text).toMatch(/^ {2}- \{.*"012345678901".*true\}$/m);
    expect(parseOrganization(text).accounts).toEqual(accounts);
  });

  test.each([
    ['', /needs a value for "accounts"/],
    ['accounts: []', /at least the management account/],
    ['accounts:\n  - { id: 12345678901, name: A }', /yaml:2: .*12 digits/],
    ['accounts:\n  - { id: 100000000000, name: A, organisationalUnit: B }', /yaml:2: \[UnknownKey\].*organizationalUnit/],
    ['accounts:\n  - { id: 100000000000, name: A }\n  - { id: 100000000000, name: B }', /yaml:3: \[DuplicateEntry\] Two accounts/],
    ['accounts: [{ id: 100000000000, name: A }]\norganizationalUnits: [{ path: B, id: B }]', /not an OU id/],
  ])('rejects %j', (text, message) => expect(() => parseOrganization(text)).toThrow(message));
});

test('a timeline of 10,000 instances draws few bars, shows a single failure, and lists 200 instances', () => {
  const attempts = Array.from({ length: 10_000 }, (_, index) => ({
    account: String(index), accountName: 'Name', region: 'us-east-1', action: 'CREATE', status: index === 5000 ? 'FAILED' : 'SUCCEEDED', start: 0, end: 1 + index / 100,
  }));
  const span = { start: 0, end: 101 };
  const waves = [{ phase: 'deploy', runOrder: 1, ...span, stackSets: [{ name: 'a', ...span, attempts }] }];
  const runs = [{ step: 1, source: 'cdk.out', stack: 'Baseline', status: 'CREATE_FAILED', seconds: 101, waves, instances: 10_000 }];
  const page = renderTimelinePage({ organization: { origin: 'generated', accounts: 10_000 }, assumptions: [], runs } as any);
  expect(page.match(/<rect/g)!.length).toBeLessThan(100);
  expect(page).toMatch(/<rect class="failed"[^>]*><title>5000 \(Name\) us-east-1: failed/);
  expect(page.match(/<td>us-east-1/g)).toHaveLength(200);
});
