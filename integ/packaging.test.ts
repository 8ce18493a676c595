import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PROJECT_ROOT, runProgram, createTemporaryDirectory } from './support/programs';
import { getCompilerErrors } from './support/typescript';

const { name: PACKAGE, devDependencies, peerDependencies } = JSON.parse(readFileSync(join(PROJECT_ROOT, 'package.json'), 'utf8'));

const CURRENT_PEERS = Object.keys(peerDependencies).map((peer) => `${peer}@${devDependencies[peer]}`);
const OLDEST_PEERS = Object.entries<string>(peerDependencies).map(([peer, range]) => `${peer}@${range.replace('^', '')}`);

/** The scripts that npm runs when it installs a package. */
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepublish', 'preprepare', 'prepare', 'postprepare'];

async function packTarball(directory: string) {
  const { stdout } = await runProgram(['npm', 'pack', '--ignore-scripts', '--json', '--pack-destination', directory], PROJECT_ROOT);
  return join(directory, JSON.parse(stdout)[0].filename);
}

describe.each([
  {
    origin: 'the tarball, with the oldest peers',
    getPackageSpec: packTarball,
    otherPackages: [...OLDEST_PEERS, 'cdk-nag@2.27.0'],
  },
  {
    origin: 'the last commit by git URL, with current peers',
    getPackageSpec: () => `git+${pathToFileURL(PROJECT_ROOT)}`,
    otherPackages: [...CURRENT_PEERS, 'cdk-nag@2'],
  },
])('installed from $origin', ({ getPackageSpec, otherPackages }) => {
  const projectDirectory = createTemporaryDirectory();
  const modulesDirectory = join(projectDirectory, 'node_modules');
  const packageDirectory = join(modulesDirectory, PACKAGE);
  const runNode = async (...args: string[]) => (await runProgram(['node', ...args], projectDirectory)).stdout.trim();
  let compilerErrors;

  beforeAll(async () => {
    writeFileSync(join(projectDirectory, 'package.json'), '{}');
    await runProgram(['npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', await getPackageSpec(projectDirectory), ...otherPackages], projectDirectory);
    cpSync(join(__dirname, 'consumer'), join(projectDirectory, 'source'), { recursive: true });
    const allFeatures = readFileSync(join(PROJECT_ROOT, 'test', 'nag', 'all-features.ts'), 'utf8');
    writeFileSync(join(projectDirectory, 'source', 'all-features.ts'), allFeatures.replace('../../lib', PACKAGE));
    compilerErrors = await getCompilerErrors(projectDirectory, ['source'], { rootDir: 'source', outDir: 'built', skipLibCheck: false });
  });

  test('contains the compiled code and the manual, and no source', () => {
    expect(readdirSync(packageDirectory).sort()).toEqual(expect.arrayContaining(['.jsii', 'LICENSE', 'assets', 'dist-lib', 'dist-tools', 'docs']));
    expect(readdirSync(packageDirectory).filter(
      (entry) => !/^(\.jsii|LICENSE|assets|docs|dist-\w+|node_modules|package\.json|[A-Z]+\.md)$/.test(entry),
    )).toEqual([]);
  });

  test('has no install script', () => {
    const { scripts } = JSON.parse(readFileSync(join(packageDirectory, 'package.json'), 'utf8'));
    expect(INSTALL_SCRIPTS.filter((name) => name in scripts)).toEqual([]);
  });

  test('contains the target of every relative link in the README', () => {
    const readme = readFileSync(join(packageDirectory, 'README.md'), 'utf8');
    const linkTargets = [...readme.matchAll(/\]\((?!\w+:)([^)#]+)/g)].map(([, target]) => target);
    expect(linkTargets).toContain('docs/getting-started.md');
    expect(linkTargets.filter((target) => !existsSync(join(packageDirectory, target)))).toEqual([]);
  });

  test('has type declarations that depend only on its peers', () => {
    expect(compilerErrors).toBe('');
  });

  test('has types under node10 resolution', async () => {
    expect(await getCompilerErrors(projectDirectory, ['source/app.ts'], { noEmit: true, module: 'commonjs', moduleResolution: 'node10', ignoreDeprecations: '6.0' })).toBe('');
  });

  test('uses no API that these peer versions lack', async () => {
    const paths = Object.fromEntries(Object.keys(peerDependencies).map((peer) => [peer, [join(modulesDirectory, peer)]]));
    expect(await getCompilerErrors(projectDirectory, [join(PROJECT_ROOT, 'lib')], { noEmit: true, lib: ['esnext'], rootDir: PROJECT_ROOT, paths })).toBe('');
  });

  test('synthesizes an app, deploys it with the testing module and rehearses it with the command', async () => {
    expect(await runNode('built/app.js')).toBe('CREATE_COMPLETE first second');
    const { output } = await runProgram([join(modulesDirectory, '.bin', 'ordered-stacksets'), 'rehearse', 'cdk.out'], projectDirectory);
    expect(output).toMatch(/first.*second/s);
  });

  test('synthesizes every feature, and cdk-nag 2 reports no finding', async () => {
    expect(await runNode('built/nag.js')).toBe('[]');
  });

  test('can be imported by an ES module', async () => {
    const script = `import { OrderedStackSets } from '${PACKAGE}'; import { SimulatedOrganization } from '${PACKAGE}/testing';
      console.log(typeof OrderedStackSets, typeof SimulatedOrganization)`;
    expect(await runNode('--input-type=module', '--eval', script)).toBe('function function');
  });

  test('loads neither the simulator nor the command with the construct', async () => {
    const loadedFiles = (await runNode('--print', `require('${PACKAGE}'); Object.keys(require.cache).join('\\n')`)).split('\n');
    const directories = loadedFiles.flatMap((file) => file.split(`/node_modules/${PACKAGE}/`)[1]?.split('/')[0] ?? []);
    expect(new Set(directories)).toEqual(new Set(['dist-lib', 'node_modules']));
  });
});
