import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { readOrganizationFile } from '../../cli/rehearse/organization-file';
import { version } from '../../package.json';
import { createOrganization } from '../support/fixtures';
import { createTemporaryPath, expectOneLineError, runCommand, writeTemporaryFile } from './command';

const org = createOrganization({ Prod: 1 }, { executionRoles: ['Operator'] });
afterAll(() => org.close());

test('--version prints the version of the package', async () => {
  expect(await runCommand(['--version'])).toMatchObject({ code: 0, stdout: `${version}\n`, stderr: '' });
});

test.each([
  [{ AWS_REGION: undefined, AWS_DEFAULT_REGION: 'eu-west-1' }, 'eu-west-1'],
  [{ AWS_REGION: 'eu-west-2', AWS_DEFAULT_REGION: 'eu-west-1' }, 'eu-west-2'],
])('the environment %j selects %s', async (env, expected) => {
  const result = await runCommand(['status', 'Missing', '--endpoint-url', await org.endpoint()], env);
  expectOneLineError(result, new RegExp(`does not exist in ${expected}`));
});

test('a profile with mfa_serial prompts once for the code, and sends it to STS', async () => {
  const AWS_CONFIG_FILE = writeTemporaryFile('config', `[profile base]
aws_access_key_id = dummy
aws_secret_access_key = dummy
[profile operator]
source_profile = base
role_arn = arn:aws:iam::100000000000:role/Operator
mfa_serial = arn:aws:iam::100000000000:mfa/device
`);
  const tokenCodes: string[] = [];
  org.faults = { refuseCall: ({ operation, input }: any) => void (operation === 'AssumeRole' && tokenCodes.push(input.TokenCode)) };
  const args = ['export-organization', '--profile', 'operator', '--endpoint-url', await org.endpoint()];
  expect(await runCommand(args, { AWS_CONFIG_FILE }, undefined, '123456\n'))
    .toMatchObject({ code: 0, stderr: 'MFA code for arn:aws:iam::100000000000:mfa/device: ', stdout: expect.stringContaining('accounts:') });
  expect(tokenCodes).toEqual(['123456']);
  expect(await runCommand(args, { AWS_CONFIG_FILE })).toMatchObject({ code: 2, stderr: expect.stringMatching(/\[InvalidCredentials\] .*MFA code/) });
});

test('HTTPS_PROXY receives the connections, except to a host in NO_PROXY', async () => {
  const targets = new Set<string>();
  const proxy = createServer().on('connect', ({ url }, socket) => {
    targets.add(url!);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const HTTPS_PROXY = `http://127.0.0.1:${(proxy.address() as any).port}`;
  const args = ['status', 'Baseline', '--endpoint-url', 'https://127.0.0.1:9'];
  try {
    expectOneLineError(await runCommand(args, { HTTPS_PROXY, NO_PROXY: '127.0.0.1' }), /ECONNREFUSED/);
    expect([...targets]).toEqual([]);
    expectOneLineError(await runCommand(args, { HTTPS_PROXY }), /\[AwsUnreachable\] .*403/);
    expect([...targets]).toEqual(['127.0.0.1:9']);
  } finally {
    proxy.close();
  }
});

test('export-organization --output writes a file that rehearse reads, and the error for a UTF-16 file names that option', async () => {
  const path = createTemporaryPath('organization.yaml');
  expect(await runCommand(['export-organization', '--output', path, '--endpoint-url', await org.endpoint()])).toMatchObject({ code: 0, stdout: '' });
  expect(readOrganizationFile(path).accounts).toHaveLength(2);

  writeFileSync(path, `\uFEFF${readFileSync(path, 'utf8')}`, 'utf16le');
  expect(() => readOrganizationFile(path)).toThrow(/\[InvalidEncoding\] .*export-organization --output/);
});
